package io.baton.protocol.peer;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.List;
import java.util.stream.Stream;

/** A user and its password, to log in to a server with. With no password there is no login. */
public record Credentials(String user, String password) {
  public static final Credentials NONE = new Credentials("", "");

  private static final int MAX_REPLY_BYTES = 1024;

  public boolean isEmpty() {
    return password.isEmpty();
  }

  /** The arguments of AUTH, if any. Without a user it takes the form that old servers know. */
  public List<String> arguments() {
    return isEmpty() ? List.of() : user.isEmpty() ? List.of(password) : List.of(user, password);
  }

  public byte[] request() {
    return RespWriter.encode(
        Stream.concat(Stream.of("AUTH"), arguments().stream()).toArray(String[]::new));
  }

  /**
   * A dialer whose links begin with AUTH, at no extra round trip. Their listeners do not see its
   * reply, but are told of a refusal as of a closed link. None may hand over before its first
   * reply.
   */
  public Dialer presentedBy(Dialer dialer) {
    return isEmpty()
        ? dialer
        : (endpoint, listener) -> new Attempt(dialer, endpoint, listener, request()).link;
  }

  /** Without the password. */
  @Override
  public String toString() {
    return user;
  }

  private static final class Attempt implements Link.Listener {
    private final Link.Listener listener;
    private final Link link;
    private final StringBuilder reply = new StringBuilder();

    Attempt(Dialer dialer, Endpoint endpoint, Link.Listener listener, byte[] request) {
      this.listener = listener;
      this.link = dialer.dial(endpoint, this);
      link.send(request);
    }

    @Override
    public void connected() {
      listener.connected();
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      for (int at = offset; at < offset + length; at++) {
        if (bytes[at] == '\n' || reply.length() == MAX_REPLY_BYTES) {
          conclude(bytes, at + 1, offset + length - at - 1);
          return;
        }
        reply.append((char) (bytes[at] & 0xff));
      }
    }

    @Override
    public void drained() {
      listener.drained();
    }

    @Override
    public void closed(String reason) {
      listener.closed(reason);
    }

    private void conclude(byte[] rest, int offset, int length) {
      String answer = reply.toString().strip();
      if (!answer.equals("+OK")) {
        link.close();
        listener.closed("it refused AUTH: " + answer.replaceFirst("^-", ""));
        return;
      }
      link.handOver(listener);
      if (length > 0) {
        listener.received(rest, offset, length);
      }
    }
  }
}
