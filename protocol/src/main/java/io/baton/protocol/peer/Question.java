package io.baton.protocol.peer;

import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;

/** One command to another server, on a link of its own. Every failure arrives as an error reply. */
public final class Question implements Link.Listener {
  private final ReplyParser parser = new ReplyParser();
  private final Consumer<Reply> onReply;
  private final Scheduler.Timer deadline;
  private final Link link;

  public Question(
      Dialer dialer,
      Scheduler scheduler,
      Endpoint server,
      long timeoutMillis,
      byte[] request,
      Consumer<Reply> onReply) {
    this.onReply = onReply;
    deadline = scheduler.schedule(timeoutMillis, () -> closed("it did not answer"));
    link = dialer.dial(server, this);
    link.send(request);
  }

  /** No reply is delivered after this. */
  public void cancel() {
    deadline.cancel();
    link.close();
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    parser.feed(bytes, offset, length);
    Reply reply;
    try {
      reply = parser.next();
    } catch (ProtocolException e) {
      reply = new Reply.Failure("its answer is not RESP: " + e.getMessage());
    }
    if (reply != null) {
      cancel();
      onReply.accept(reply);
    }
  }

  @Override
  public void closed(String reason) {
    cancel();
    onReply.accept(new Reply.Failure(reason));
  }
}
