package io.baton.node.command.cluster;

import io.baton.cluster.Cluster;
import io.baton.cluster.failover.Failover;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;

/** CLUSTER FAILOVER. It answers at once; the replica's role shows when it has taken over. */
record FailoverCommand(Cluster cluster, Replication replication) implements Handler {
  @Override
  public void run(Call call) {
    boolean force = call.count() == 3 && call.is(2, "FORCE");
    boolean takeOver = call.count() == 3 && call.is(2, "TAKEOVER");
    if (call.count() > 2 && !force && !takeOver) {
      throw CommandException.syntax();
    }
    Topology topology = cluster.topology();
    Member primary = topology.primaryOf(topology.myself());
    if (topology.myself().isPrimary()
        && (force || takeOver)
        && cluster.failover().leadOutOfSync()) {
      call.reply().ok();
      return;
    }
    if (topology.myself().isPrimary()) {
      throw new CommandException("ERR You should send CLUSTER FAILOVER to a replica");
    }
    if (primary.isMyself()) {
      throw new CommandException("ERR I'm a replica but my master is unknown to me");
    }
    Failover failover = cluster.failover();
    if (takeOver) {
      failover.takeOver();
    } else if (force) {
      failover.force();
    } else {
      PrimaryLink link = replication.primary();
      if (primary.isFailed() || link == null || !link.isUp()) {
        throw new CommandException(
            "ERR Master is down or failed, please use CLUSTER FAILOVER FORCE");
      }
      failover.plan();
    }
    call.reply().ok();
  }
}
