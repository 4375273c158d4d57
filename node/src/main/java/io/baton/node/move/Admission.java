package io.baton.node.move;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.Cluster;
import io.baton.cluster.failover.Registers;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.move.Move;
import io.baton.node.call.CommandException;
import io.baton.node.data.Evictor;
import io.baton.node.host.Host;
import io.baton.node.migrate.Transfers;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.List;

/** What must be true before a job may begin. Each check refuses with an error reply. */
final class Admission {
  private static final int MAX_OPEN_JOBS = 256;

  private final Cluster cluster;
  private final Host host;
  private final Evictor evictor;
  private final Transfers transfers;
  private final Topology topology;
  private final JobList jobs;

  Admission(Cluster cluster, Host host, Evictor evictor, Transfers transfers, JobList jobs) {
    this.cluster = cluster;
    this.host = host;
    this.evictor = evictor;
    this.transfers = transfers;
    this.topology = cluster.topology();
    this.jobs = jobs;
  }

  void checkExport(Move move) {
    checkEither(move, move.target());
    require(
        move.slots().minus(topology.slotsOf(topology.myself())).isEmpty(),
        "Slots are not served by this node.");
    require(
        !cluster.failover().registers().latestOf(topology.myself()).isOn()
            || Registers.areKeptBy(requireNonNull(topology.member(move.target()))),
        "This shard is synchronous, and the target is an older Baton.");
  }

  void checkImport(Move move, long bytes) {
    checkEither(move, move.source());
    require(!move.slots().intersects(topology.mySlots()), "Slots are already served by this node.");
    long machineBytes = host.process().availableBytes();
    long free = Math.min(machineBytes - Import.RESERVE_BYTES, evictor.roomBytes());
    long available = free + (evictor.roomBytes() < bytes ? evictor.evictableBytes() : 0);
    require(
        bytes <= available,
        "The slots need "
            + bytes
            + " bytes of memory, and the target has "
            + Math.max(available, 0));
  }

  void checkPrimary() {
    require(topology.myself().isPrimary(), "Slot migration can only be used on primary nodes.");
    require(cluster.failover().isInCharge(), "This shard is changing its primary.");
  }

  private void checkEither(Move move, NodeId otherId) {
    checkPrimary();
    Member other = topology.member(otherId);
    if (other == null) {
      throw new CommandException("ERR Unknown node name: " + otherId);
    }
    require(other.isPrimary(), "Node " + otherId + " is not a primary.");
    List<Member> involved = new ArrayList<>(topology.replicasOf(topology.myself()));
    involved.add(other);
    for (Member member : involved) {
      require(
          member.isBaton(),
          "Node "
              + member.id()
              + " is not a Baton node, or has not been heard from. Slots move only between shards"
              + " of Baton nodes.");
    }
    for (OpenSlot open : topology.openSlots().all()) {
      require(
          !move.slots().contains(open.slot()),
          "Slots are being manually " + (open.isImporting() ? "imported" : "migrated"));
    }
    require(!transfers.holdsKeysIn(move.slots()), "Slots are being manually migrated");
    require(!jobs.remembers(move.id()), "The job name " + move.id() + " has been used.");
    require(jobs.open().size() < MAX_OPEN_JOBS, "This node has " + MAX_OPEN_JOBS + " open jobs.");
    for (Job job : jobs.open()) {
      SlotSet shared = job.move().slots().intersection(move.slots());
      require(shared.isEmpty(), "I am already migrating slot " + shared.next(0) + ".");
    }
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }
}
