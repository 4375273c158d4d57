package io.baton.node.client;

import static io.baton.node.config.Directives.CLUSTER_REQUIRE_FULL_COVERAGE;
import static io.baton.node.config.Directives.REPLICA_READ_ONLY;

import io.baton.cluster.Member;
import io.baton.cluster.Topology;
import io.baton.node.Node;
import io.baton.node.command.Call;
import io.baton.node.command.CommandException;
import io.baton.node.data.Effects;
import io.baton.node.data.Holds.Hold;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** Decides for every command whether it runs, waits or is sent elsewhere. */
final class Router {
  private final Node node;

  Router(Node node) {
    this.node = node;
  }

  /**
   * Returns the hold that the call must wait for, or null if it may run now.
   *
   * @throws CommandException to redirect or refuse it
   */
  @Nullable Hold route(Call call, CommandSpec spec) {
    if (node.isLoading() && !spec.has(CommandFlag.LOADING)) {
      throw new CommandException("LOADING Baton is loading the dataset in memory");
    }
    boolean write = spec.has(CommandFlag.WRITE);
    Hold hold = node.dataset().holds().find(call.slot(), write);
    if (hold != null) {
      String refusal = hold.refusal();
      if (refusal != null) {
        throw new CommandException(refusal);
      }
      return hold;
    }
    if (call.slot() != Effects.ALL_SLOTS && node.isClustered()) {
      requireSlotHere(call, write);
    }
    if (write) {
      requireWritable();
    }
    return null;
  }

  private void requireSlotHere(Call call, boolean write) {
    Topology topology = node.cluster().topology();
    Member owner = topology.owner(call.slot());
    if (owner == null) {
      throw new CommandException("CLUSTERDOWN Hash slot not served");
    }
    if (call.crossesSlots()) {
      throw new CommandException("CROSSSLOT Keys in request don't hash to the same slot");
    }
    if (!topology.isFullyCovered() && node.settings().get(CLUSTER_REQUIRE_FULL_COVERAGE)) {
      throw new CommandException("CLUSTERDOWN The cluster is down");
    }
    if (!owner.isMyself() && (write || !mayReadReplica(call, owner, topology.myself()))) {
      throw new CommandException("MOVED " + call.slot() + " " + owner.clientEndpoint());
    }
  }

  /** The bus may tell a replica of a move before its stream does; the primary answers meanwhile. */
  private boolean mayReadReplica(Call call, Member owner, Member myself) {
    return call.connection().readsFromReplica()
        && owner.id().equals(myself.primaryId())
        && node.replication().hasPrimarysData()
        && !node.moves().hides(call.slot());
  }

  private void requireWritable() {
    if (node.replication().isReplica()) {
      if (node.isClustered() || node.settings().get(REPLICA_READ_ONLY)) {
        throw new CommandException("READONLY You can't write against a read only replica.");
      }
    } else if (node.saver().stopsWrites()) {
      throw new CommandException(
          "MISCONF The last save failed, so writes are refused until one succeeds"
              + " (stop-writes-on-bgsave-error). The log has the cause.");
    }
  }
}
