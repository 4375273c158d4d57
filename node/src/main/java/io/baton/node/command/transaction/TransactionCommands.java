package io.baton.node.command.transaction;

import io.baton.node.Node;
import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.client.Transaction;
import io.baton.node.client.Watches;
import io.baton.runtime.Clock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. The dispatcher does the queueing. */
public final class TransactionCommands {
  private final Node node;
  private @Nullable Batch batch;

  /** Accounts for the time of the one transaction that a script has suspended. */
  private @Nullable Runnable whenResumedAndOver;

  public TransactionCommands(Node node) {
    this.node = node;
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
    call.connection().beginTransaction();
    call.reply().ok();
  }

  private void execute(Call call) {
    Connection connection = call.connection();
    Transaction transaction = requireTransaction(call, "EXEC");
    boolean watchedKeyChanged = watches().hasChanged(connection);
    connection.endTransaction();
    if (transaction.isDoomed()) {
      throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
    }
    if (watchedKeyChanged) {
      call.reply().nilArray();
      return;
    }
    call.reply().array(transaction.size());
    call.session().propagation().beginAtomic();
    connection.output().withholdPushes();
    runFrom(0, transaction, connection);
    if (node.busyScript().isOn()) {
      Clock clock = node.environment().clock();
      LongConsumer overtime = node.connections().runner().overtimeOf(call);
      long suspendedAt = clock.nanos();
      whenResumedAndOver = () -> overtime.accept(clock.nanos() - suspendedAt);
    }
  }

  /** A script that is suspended takes the rest of its transaction with it. */
  private void runFrom(int offset, Transaction transaction, Connection connection) {
    if (batch == null) {
      batch = new Batch(node.commands(), node.dataset());
    }
    try {
      int rest = batch.forEachWhile(transaction.requests(), offset, connection, this::runQueued);
      if (node.busyScript().isOn()) {
        node.busyScript().resumeWith(() -> runFrom(rest, transaction, connection));
      }
    } finally {
      if (!node.busyScript().isOn()) {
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
    node.connections().dispatcher().runQueued(call);
    return !node.busyScript().isOn();
  }

  private static void discard(Call call) {
    requireTransaction(call, "DISCARD");
    call.connection().endTransaction();
    call.reply().ok();
  }

  private void watch(Call call) {
    for (int i = 1; i < call.count(); i++) {
      watches().watch(call.connection(), call.database(), call.key(i));
    }
    call.reply().ok();
  }

  private void unwatch(Call call) {
    watches().unwatch(call.connection());
    call.reply().ok();
  }

  private Watches watches() {
    return node.connections().watches();
  }

  private static Transaction requireTransaction(Call call, String command) {
    Transaction transaction = call.connection().transaction();
    if (transaction == null) {
      throw new CommandException("ERR " + command + " without MULTI");
    }
    return transaction;
  }
}
