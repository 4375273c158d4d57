package io.baton.remote.blocking;

import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.admin.NodeHandle;
import io.baton.runtime.Endpoint;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.List;

/** A blocking connection to one server, for tools and tests. One thread uses it at a time. */
public final class RespClient implements NodeHandle, Closeable {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final Endpoint endpoint;
  private final Socket socket;
  private final OutputStream out;
  private final ReplyParser parser = new ReplyParser();
  private final byte[] input = new byte[BUFFER_BYTES];

  private RespClient(Endpoint endpoint, Socket socket) throws IOException {
    this.endpoint = endpoint;
    this.socket = socket;
    this.out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
  }

  /** Connects. The timeout limits that, and any silence while a reply is awaited. */
  public static RespClient connect(Endpoint endpoint, Duration timeout) throws IOException {
    return connect(endpoint, timeout, Connector.PLAIN);
  }

  /** The same, and logs in. */
  public static RespClient connect(Endpoint endpoint, Duration timeout, Connector connector)
      throws IOException {
    var client = new RespClient(endpoint, connector.open(endpoint, timeout));
    if (!connector.credentials().isEmpty()) {
      client.out.write(connector.credentials().request());
      if (client.receive() instanceof Reply.Failure error) {
        client.close();
        throw new ErrorReplyException(endpoint, "AUTH", error);
      }
    }
    return client;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  /** Sends a command and gives its reply, which may be a {@link Reply.Failure}. */
  public Reply call(String... words) throws IOException {
    send(words);
    return receive();
  }

  /** Like {@link #call}, but an error reply is thrown as an {@link ErrorReplyException}. */
  @Override
  public Reply require(String... words) throws IOException {
    Reply reply = call(words);
    if (reply instanceof Reply.Failure error) {
      int shown = words[0].equalsIgnoreCase("AUTH") ? 1 : Math.min(2, words.length);
      String command = String.join(" ", List.of(words).subList(0, shown));
      throw new ErrorReplyException(endpoint, command, error);
    }
    return reply;
  }

  /** Queues a command, whose reply a later {@link #receive} gives. */
  public void send(String... words) throws IOException {
    out.write(RespWriter.encode(words));
  }

  public void send(List<byte[]> arguments) throws IOException {
    out.write(RespWriter.encode(arguments));
  }

  /** Sends the queued commands without waiting for their replies. */
  public void flush() throws IOException {
    out.flush();
  }

  /**
   * Flushes and waits for the next reply. A failure closes the connection, so that a late reply is
   * never taken for that of another command.
   */
  public Reply receive() throws IOException {
    try {
      flush();
      Reply reply = parser.next();
      while (reply == null) {
        int count = socket.getInputStream().read(input);
        if (count < 0) {
          throw new EOFException("the server closed the connection");
        }
        parser.feed(input, 0, count);
        reply = parser.next();
      }
      return reply;
    } catch (IOException | ProtocolException e) {
      socket.close();
      throw new IOException("no reply from " + endpoint + ": " + e.getMessage(), e);
    }
  }

  /** The socket, for a caller that goes on in another protocol once every reply has been read. */
  public Socket socket() {
    return socket;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
