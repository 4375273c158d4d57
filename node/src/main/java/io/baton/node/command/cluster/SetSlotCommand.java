package io.baton.node.command.cluster;

import static io.baton.node.command.cluster.ClusterCommands.quote;
import static io.baton.node.command.cluster.ClusterCommands.require;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.model.OpenSlot.Direction;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.client.Connection;
import io.baton.node.command.Options;
import io.baton.node.data.Database;
import io.baton.node.migrate.SlotStates;
import io.baton.node.move.Moves;
import io.baton.node.replication.Acks;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ErrorCode;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * CLUSTER SETSLOT. It answers once the replicas have the change, so that a failover does not undo a
 * step that the operator has built on.
 */
final class SetSlotCommand {
  private static final long DEFAULT_TIMEOUT_MILLIS = 2000;

  private final Cluster cluster;
  private final Replication replication;
  private final Moves moves;
  private final SlotStates slotStates;
  private final SyncMode sync;

  SetSlotCommand(
      Cluster cluster, Replication replication, Moves moves, SlotStates slotStates, SyncMode sync) {
    this.sync = sync;
    this.cluster = cluster;
    this.replication = replication;
    this.moves = moves;
    this.slotStates = slotStates;
  }

  void setSlot(Call call) {
    require(topology().myself().isPrimary(), "Please use SETSLOT only with masters.");
    int slot = ClusterCommands.slot(call, 2);
    Consumer<Runnable> change = parseChange(call, slot);
    long timeoutMillis = parseTimeout(call);
    ClusterCommands.requireNotMoving(cluster, moves, SlotSet.of(slot));
    if (!call.mayBlock()) {
      change.accept(() -> {});
      call.reply().ok();
      return;
    }
    Connection.Deferred deferred = Connection.of(call).defer();
    deferred.interruptibleBy(
        reply -> reply.error(ErrorCode.NOREPLICAS.message(Replication.TOO_FEW_REPLICAS)));
    deferred.timeOutAfter(timeoutMillis);
    Connection client = Connection.of(call);
    change.accept(
        () -> {
          if (deferred.equals(client.deferred())) {
            replyOnceReplicated(deferred);
          }
        });
  }

  /** Checks the action. The result carries it out, and then runs its argument. */
  private Consumer<Runnable> parseChange(Call call, int slot) {
    if (call.is(3, "STABLE")) {
      return then -> {
        slotStates.close(slot);
        then.run();
      };
    }
    boolean mine = topology().mySlots().contains(slot);
    if (call.count() > 4 && call.is(3, "MIGRATING")) {
      require(mine, "I'm not the owner of hash slot " + slot);
      require(
          withKeysIn(call, slot).noneMatch(Database::isWhole),
          "Hash slot "
              + slot
              + " has a whole database, which moves only with CLUSTER MIGRATESLOTS");
      return opening(call, slot, Direction.MIGRATING);
    }
    if (call.count() > 4 && call.is(3, "IMPORTING")) {
      require(!mine, "I'm already the owner of hash slot " + slot);
      return opening(call, slot, Direction.IMPORTING);
    }
    require(
        call.count() > 4 && call.is(3, "NODE"),
        "Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP");
    Member owner = ClusterCommands.member(topology(), call, 4);
    requirePrimary(owner);
    require(
        !mine || owner.isMyself() || withKeysIn(call, slot).findAny().isEmpty(),
        "Can't assign hashslot "
            + slot
            + " to a different node while I still hold keys for this hash slot.");
    return then -> slotStates.assign(slot, owner, then);
  }

  /** No key may move before a restart would find the slot open, so this waits for the file. */
  private Consumer<Runnable> opening(Call call, int slot, Direction direction) {
    Member peer = NodeId.isValid(call.text(4)) ? topology().member(new NodeId(call.text(4))) : null;
    if (peer == null) {
      throw new CommandException("ERR I don't know about node " + quote(call, 4));
    }
    require(!peer.isMyself(), "Target node is myself");
    requirePrimary(peer);
    if (direction == Direction.IMPORTING && cluster.failover().registers().latestOf(peer).isOn()) {
      String refusal = sync.require();
      require(refusal.isEmpty(), "This shard cannot be synchronous, as the source is: " + refusal);
    }
    return then -> {
      slotStates.open(new OpenSlot(slot, direction, peer.id()));
      cluster.save(then);
    };
  }

  private static Stream<Database> withKeysIn(Call call, int slot) {
    return call.session().databases().stream().filter(each -> each.keyspace().size(slot) > 0);
  }

  private static void requirePrimary(Member member) {
    require(member.isPrimary(), "Target node is not a master");
  }

  private static long parseTimeout(Call call) {
    long millis = DEFAULT_TIMEOUT_MILLIS;
    Options options = new Options(call, call.is(3, "STABLE") ? 4 : 5);
    if (options.take("TIMEOUT")) {
      require(options.hasNext(), "Missing timeout value");
      millis = Wait.millis(call, options.next());
    }
    options.end();
    return millis;
  }

  private void replyOnceReplicated(Connection.Deferred deferred) {
    long offset = replication.offset();
    Acks.Wait acks =
        replication
            .acks()
            .await(() -> replication.allHave(offset), () -> deferred.reply(Replies::ok));
    deferred.whenOver(acks::cancel);
  }

  private Topology topology() {
    return cluster.topology();
  }
}
