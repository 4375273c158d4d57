package io.baton.cluster.move;

import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Question;
import io.baton.runtime.Endpoint;
import java.util.function.Consumer;

/** A {@link Question} for another member of the cluster. */
public final class RemoteCall {
  private final Runnable cancel;

  public RemoteCall(MoveHost host, NodeId to, Consumer<Reply> onReply, String... command) {
    this(host, to, onReply, RespWriter.encode(command));
  }

  /** For a request that is RESP already. */
  public RemoteCall(MoveHost host, NodeId to, Consumer<Reply> onReply, byte[] request) {
    Member member = host.cluster().topology().member(to);
    if (member == null) {
      Reply failure = new Reply.Failure("it is not in the cluster");
      cancel = host.scheduler().schedule(0, () -> onReply.accept(failure))::cancel;
    } else {
      Endpoint server = host.endpointOf(member);
      long timeout = host.nodeTimeoutMillis();
      cancel =
          new Question(host.dialer(), host.scheduler(), server, timeout, request, onReply)::cancel;
    }
  }

  /** No reply is delivered after this. */
  public void cancel() {
    cancel.run();
  }
}
