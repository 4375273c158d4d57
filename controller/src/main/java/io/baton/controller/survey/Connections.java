package io.baton.controller.survey;

import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends commands to nodes, one at a time on a link, and keeps idle links for a while. */
final class Connections {
  private static final long REPLY_MILLIS = 5000;
  private static final long IDLE_MILLIS = 20_000;

  private final Scheduler scheduler;
  private final Dialer dialer;
  private final Set<Connection> open = new LinkedHashSet<>();
  private final Map<Endpoint, Connection> idle = new HashMap<>();
  private boolean closed;

  Connections(Scheduler scheduler, Dialer dialer) {
    this.scheduler = scheduler;
    this.dialer = dialer;
  }

  /**
   * The reply may be an error. Without one, the future fails with an {@link RetryableException}.
   */
  CompletableFuture<Reply> send(Endpoint node, String... command) {
    if (closed) {
      return new CompletableFuture<>();
    }
    Connection connection = idle.remove(node);
    return (connection == null ? new Connection(node) : connection).send(command);
  }

  void close() {
    closed = true;
    List.copyOf(open).forEach(Connection::close);
  }

  private final class Connection implements Link.Listener {
    private final Endpoint node;
    private final Link link;
    private final ReplyParser parser = new ReplyParser();
    private Scheduler.Timer deadline = () -> {};
    private @Nullable CompletableFuture<Reply> awaited;

    Connection(Endpoint node) {
      this.node = node;
      this.link = dialer.dial(node, this);
      open.add(this);
    }

    CompletableFuture<Reply> send(String... command) {
      var reply = new CompletableFuture<Reply>();
      awaited = reply;
      closeAfter(REPLY_MILLIS);
      link.send(RespWriter.encode(command));
      return reply;
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      parser.feed(bytes, offset, length);
      try {
        Reply reply = parser.next();
        if (reply != null) {
          answered(reply);
        }
      } catch (ProtocolException e) {
        closed("it does not speak RESP");
      }
    }

    @Override
    public void closed(String reason) {
      close();
      if (awaited != null) {
        awaited.completeExceptionally(
            new RetryableException(
                node + " does not answer (" + reason + ")", reason.equals(Link.REFUSED)));
      }
    }

    private void answered(Reply reply) {
      CompletableFuture<Reply> asker = awaited;
      awaited = null;
      if (asker != null && idle.putIfAbsent(node, this) == null) {
        closeAfter(IDLE_MILLIS);
      } else {
        close();
      }
      if (asker != null) {
        asker.complete(reply);
      }
    }

    private void closeAfter(long millis) {
      deadline.cancel();
      deadline = scheduler.schedule(millis, () -> closed("no reply in " + millis / 1000 + " s"));
    }

    private void close() {
      deadline.cancel();
      link.close();
      open.remove(this);
      idle.remove(node, this);
    }
  }
}
