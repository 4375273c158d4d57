package io.baton.remote;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;

/** One command to a node, on a connection of its own. Every failure arrives as an error reply. */
public final class Question {
  private final Consumer<Reply> onReply;
  private final Scheduler.Timer deadline;
  private final Connection connection;

  public Question(
      Dialer dialer,
      Scheduler scheduler,
      Endpoint server,
      long timeoutMillis,
      byte[] request,
      Consumer<Reply> onReply) {
    this.onReply = onReply;
    deadline = scheduler.schedule(timeoutMillis, () -> fail("it did not answer"));
    connection =
        new Connection(dialer, scheduler, server, Handshake.NONE, Connection.Listener.NONE);
    connection.call(request, this::finish, failure -> fail(failure.reason()));
  }

  /** No reply is delivered after this. */
  public void cancel() {
    deadline.cancel();
    connection.close();
  }

  private void fail(String reason) {
    finish(new Reply.Failure(reason));
  }

  private void finish(Reply reply) {
    cancel();
    onReply.accept(reply);
  }
}
