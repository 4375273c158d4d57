package io.baton.node.routing;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.membership.Member;
import io.baton.cluster.model.OpenSlot;
import io.baton.node.Node;
import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.client.Transaction;
import io.baton.node.data.Database;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.KeyName;
import io.baton.protocol.command.CommandFlag;
import io.baton.store.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of routing that looks at single keys. It is needed only while some are migrating. */
final class MovingKeys {
  private static final String SPLIT = "TRYAGAIN Multiple keys request during rehashing of slot";

  private final Node node;
  private @Nullable Batch queued;

  MovingKeys(Node node) {
    this.node = node;
  }

  /** The MIGRATE that a write must wait for, if any. Some MIGRATE must be under way. */
  @Nullable Hold holdFor(Call call, Demand demand) {
    return demand.writes && demand.mayWriteAnywhere
        ? node.transfers().oldestHold()
        : node.transfers().holdOn(keysOf(call));
  }

  /** In a migrating slot, a key that is not here is the target's: it has moved, or is new. */
  void requireNotYetMigrated(Call call, OpenSlot open) {
    Member target = node.cluster().topology().member(open.peer());
    List<KeyName> keys = isMigrate(call) ? List.of() : keysOf(call);
    long missing = keys.stream().filter(this::isMissing).count();
    if (missing > 0 && target != null) {
      throw new CommandException(
          missing < keys.size()
              ? SPLIT
              : "ASK "
                  + open.slot()
                  + " "
                  + ClientView.of(node.settings(), call.connection()).endpoint(target));
    }
  }

  /** Whether a call in an importing slot may run here, ahead of the slot's ownership. */
  boolean admitsToImport(Call call) {
    if (isMigrate(call)) {
      return true;
    }
    if (!call.connection().isAsking() && !has(call, CommandFlag.ASKING)) {
      return false;
    }
    List<KeyName> keys = keysOf(call);
    if (keys.stream().distinct().count() > 1 && keys.stream().anyMatch(this::isMissing)) {
      throw new CommandException(SPLIT);
    }
    return true;
  }

  private static boolean isMigrate(Call call) {
    return call.is(0, "MIGRATE");
  }

  /** Where a transaction's keys are matters only when it runs. */
  private List<KeyName> keysOf(Call call) {
    Transaction transaction = call.connection().transaction();
    if (transaction == null) {
      return ownKeysOf(call);
    }
    List<KeyName> keys = new ArrayList<>();
    if (call.is(0, "EXEC")) {
      if (queued == null) {
        queued = new Batch(node.commands(), node.dataset());
      }
      queued.forEach(
          transaction.requests(), call.connection(), each -> keys.addAll(ownKeysOf(each)));
    }
    return keys;
  }

  /** A shard channel is routed like a key, but is never missing. */
  private static List<KeyName> ownKeysOf(Call call) {
    return has(call, CommandFlag.PUBSUB) ? List.of() : call.keyNames();
  }

  private static boolean has(Call call, CommandFlag flag) {
    return requireNonNull(call.command()).spec().has(flag);
  }

  private boolean isMissing(KeyName name) {
    Database database = node.dataset().databases().get(name.database());
    Entry entry = database.keyspace().find(name.key());
    return entry == null || database.isExpired(entry);
  }
}
