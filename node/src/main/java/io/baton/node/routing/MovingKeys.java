package io.baton.node.routing;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.Demand;
import io.baton.node.client.Connection;
import io.baton.node.client.Transaction;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.data.KeyName;
import io.baton.node.migrate.Transfers;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ErrorCode;
import io.baton.store.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The part of routing that looks at single keys. It is needed only while some are migrating. */
public final class MovingKeys {
  private static final Route SPLIT =
      new Route.Refuse(ErrorCode.TRYAGAIN, "Multiple keys request during rehashing of slot");

  private final CommandTable<Command> commands;
  private final Dataset dataset;
  private final Transfers transfers;
  private @Nullable Batch queued;

  public MovingKeys(CommandTable<Command> commands, Dataset dataset, Transfers transfers) {
    this.commands = commands;
    this.dataset = dataset;
    this.transfers = transfers;
  }

  /** The MIGRATE that a write must wait for, if any. Some MIGRATE must be under way. */
  @Nullable Hold holdFor(Call call, Demand demand) {
    return demand.writes() && demand.mayWriteAnywhere()
        ? transfers.oldestHold()
        : transfers.holdOn(keysOf(call));
  }

  boolean anyIsMigrating() {
    return !transfers.isIdle();
  }

  /** In a migrating slot, a key that is not here is the target's: it has moved, or is new. */
  Route routeMigrating(Call call, Supplier<Route> toTarget) {
    List<KeyName> keys = isMigrate(call) ? List.of() : keysOf(call);
    long missing = keys.stream().filter(this::isMissing).count();
    if (missing == 0) {
      return Route.Run.HERE;
    }
    return missing < keys.size() ? SPLIT : toTarget.get();
  }

  /** In an importing slot, only a client that was sent here may run ahead of the ownership. */
  Route routeImporting(Call call, Supplier<Route> toOwner) {
    if (isMigrate(call)) {
      return Route.Run.HERE;
    }
    if (!Connection.of(call).isAsking() && !has(call, CommandFlag.ASKING)) {
      return toOwner.get();
    }
    List<KeyName> keys = keysOf(call);
    return keys.stream().distinct().count() > 1 && keys.stream().anyMatch(this::isMissing)
        ? SPLIT
        : Route.Run.HERE;
  }

  private static boolean isMigrate(Call call) {
    return call.is(0, "MIGRATE");
  }

  /** Where a transaction's keys are matters only when it runs. */
  private List<KeyName> keysOf(Call call) {
    Transaction transaction = Connection.of(call).transaction();
    if (transaction == null) {
      return call.keyNames();
    }
    List<KeyName> keys = new ArrayList<>();
    if (call.is(0, "EXEC")) {
      if (queued == null) {
        queued = new Batch(commands, dataset);
      }
      transaction.forEach(queued, Connection.of(call), each -> keys.addAll(each.keyNames()));
    }
    return keys;
  }

  private static boolean has(Call call, CommandFlag flag) {
    return requireNonNull(call.command()).spec().has(flag);
  }

  private boolean isMissing(KeyName name) {
    Database database = dataset.databases().get(name.database());
    Entry entry = database.keyspace().find(name.key());
    return entry == null || database.isExpired(entry);
  }
}
