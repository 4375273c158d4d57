package io.baton.node.command.transaction;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.client.Transaction;
import io.baton.node.client.Watches;
import io.baton.node.data.Dataset;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.host.BusyScript;
import io.baton.runtime.Clock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. The dispatcher does the queueing. */
public final class TransactionCommands {
  private final Clock clock;
  private final Dataset dataset;
  private final BusyScript busyScript;
  private final Watches watches;
  private final Dispatcher dispatcher;
  private @Nullable Batch batch;

  /** Accounts for the time of the one transaction that a script has suspended. */
  private @Nullable Runnable whenResumedAndOver;

  public TransactionCommands(
      Clock clock, Dataset dataset, BusyScript busyScript, Watches watches, Dispatcher dispatcher) {
    this.clock = clock;
    this.dataset = dataset;
    this.busyScript = busyScript;
    this.watches = watches;
    this.dispatcher = dispatcher;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("multi", TransactionCommands::begin)
        .add("exec", this::execute)
        .add("discard", TransactionCommands::discard)
        .add("watch", this::watch)
        .add("unwatch", this::unwatch);
  }

  private static void begin(Call call) {
    Connection.of(call).beginTransaction();
    call.reply().ok();
  }

  private void execute(Call call) {
    Connection connection = Connection.of(call);
    Transaction transaction = requireTransaction(call, "EXEC");
    if (transaction.isDoomed()) {
      connection.endTransaction();
      throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
    }
    if (watches.hasChanged(connection)) {
      connection.endTransaction();
      call.reply().nilArray();
      return;
    }
    connection.takeTransaction();
    call.reply().array(transaction.size());
    call.session().propagation().beginAtomic();
    connection.output().withholdPushes();
    runRest(transaction, connection);
    if (busyScript.isOn()) {

      LongConsumer overtime = dispatcher.runner().overtimeOf(call);
      long suspendedAt = clock.nanos();
      whenResumedAndOver = () -> overtime.accept(clock.nanos() - suspendedAt);
    }
  }

  /** A script that is suspended takes the rest of its transaction with it. */
  private void runRest(Transaction transaction, Connection connection) {
    if (batch == null) {
      batch = new Batch(dispatcher.commands(), dataset);
    }
    try {
      transaction.run(batch, connection, this::runQueued);
      if (busyScript.isOn()) {
        busyScript.resumeWith(() -> runRest(transaction, connection));
      }
    } finally {
      if (!busyScript.isOn()) {
        transaction.clear();
        connection.session().propagation().endAtomic();
        connection.output().releasePushes();
        if (whenResumedAndOver != null) {
          whenResumedAndOver.run();
          whenResumedAndOver = null;
        }
      }
    }
  }

  private boolean runQueued(Call call) {
    dispatcher.runQueued(call);
    return !busyScript.isOn();
  }

  private static void discard(Call call) {
    requireTransaction(call, "DISCARD");
    Connection.of(call).endTransaction();
    call.reply().ok();
  }

  private void watch(Call call) {
    watches.watch(Connection.of(call), call);
    call.reply().ok();
  }

  private void unwatch(Call call) {
    watches.unwatch(Connection.of(call));
    call.reply().ok();
  }

  private static Transaction requireTransaction(Call call, String command) {
    Transaction transaction = Connection.of(call).transaction();
    if (transaction == null) {
      throw new CommandException("ERR " + command + " without MULTI");
    }
    return transaction;
  }
}
