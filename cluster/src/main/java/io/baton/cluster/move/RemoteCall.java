package io.baton.cluster.move;

import io.baton.cluster.Member;
import io.baton.cluster.NodeId;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.protocol.runtime.Link;
import io.baton.protocol.runtime.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One command to another node, on a link of its own. Every failure arrives as an error reply. */
public final class RemoteCall implements Link.Listener {
  private final ReplyParser parser = new ReplyParser();
  private final Consumer<Reply> onReply;
  private final Scheduler.Timer deadline;
  private final @Nullable Link link;

  public RemoteCall(Shard shard, NodeId to, Consumer<Reply> onReply, String... command) {
    this(shard, to, onReply, RespWriter.encode(command));
  }

  /** For a request that is RESP already. */
  public RemoteCall(Shard shard, NodeId to, Consumer<Reply> onReply, byte[] request) {
    this.onReply = onReply;
    Member member = shard.cluster().topology().member(to);
    if (member == null) {
      deadline = shard.scheduler().schedule(0, () -> closed("it is not in the cluster"));
      link = null;
    } else {
      deadline =
          shard.scheduler().schedule(shard.nodeTimeoutMillis(), () -> closed("it did not answer"));
      link = shard.dialer().dial(member.clientEndpoint(), this);
      link.send(request);
    }
  }

  /** No reply is delivered after this. */
  public void cancel() {
    deadline.cancel();
    if (link != null) {
      link.close();
    }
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
