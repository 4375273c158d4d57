package io.baton.cluster.move;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Scheduler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks a job's other side the same question until told to stop. Only one question is out at a time,
 * so an old answer can never overtake a newer one.
 */
final class Inquiry {
  private static final long MIN_PAUSE_MILLIS = 10;
  private static final long MAX_PAUSE_MILLIS = 250;

  private final MoveHost host;
  private final JobState job;
  private final String[] command;
  private final Consumer<MoveMessage> onAnswer;
  private @Nullable RemoteCall call;
  private Scheduler.@Nullable Timer pause;
  private long pauseMillis;
  private NodeId other;
  private String waitReason = "";

  Inquiry(MoveHost host, JobState job, MoveMessage question, Consumer<MoveMessage> onAnswer) {
    this.host = host;
    this.job = job;
    this.other = job.otherNode();
    this.onAnswer = onAnswer;
    // The question names the shard. Otherwise another node that had taken over the address could
    // answer that it knows no such job.
    this.command =
        new String[] {
          "CLUSTER",
          "SLOTSETTLE",
          "" + MoveMessage.VERSION,
          job.move().id(),
          job.otherShard().hex(),
          job.otherNode().hex(),
          question.text()
        };
    ask();
  }

  /** Why the last question got no answer, or empty. */
  String waitReason() {
    return waitReason;
  }

  void stop() {
    if (call != null) {
      call.cancel();
    }
    if (pause != null) {
      pause.cancel();
    }
  }

  /** Whoever leads the other side's shard now, as far as the bus knows. */
  static NodeId addressee(Topology topology, JobState job) {
    Member leader = topology.leaderOf(job.otherShard());
    return leader == null ? job.otherNode() : leader.id();
  }

  private void ask() {
    stop();
    other = addressee(host.cluster().topology(), job);
    call = new RemoteCall(host, other, this::answered, command);
    watchForFailover();
  }

  /** A dead machine does not refuse the call, which would last for the node timeout. */
  private void watchForFailover() {
    if (other.equals(addressee(host.cluster().topology(), job))) {
      pause = host.scheduler().schedule(MAX_PAUSE_MILLIS, this::watchForFailover);
    } else {
      ask();
    }
  }

  private void answered(Reply reply) {
    stop();
    pauseMillis = Math.clamp(2 * pauseMillis, MIN_PAUSE_MILLIS, MAX_PAUSE_MILLIS);
    pause = host.scheduler().schedule(pauseMillis, this::ask);
    MoveMessage answer;
    try {
      answer = MoveMessage.parse(reply instanceof Reply.Bulk bulk ? bulk.toString() : "");
    } catch (IllegalArgumentException e) {
      String cause = reply instanceof Reply.Failure(String message) ? message : e.getMessage();
      waitReason = "cannot settle with node " + other + ": " + cause;
      return;
    }
    waitReason = "";
    onAnswer.accept(answer);
  }
}
