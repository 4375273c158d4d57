package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.command.Options;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.routing.ForeignSlots;
import io.baton.node.script.Scripting;
import io.baton.node.snapshot.Saver;
import io.baton.protocol.SlotSet;
import io.baton.store.Keyspace;
import java.util.List;

/** Commands on whole databases. */
public final class DatabaseCommands {
  private final Dataset dataset;
  private final Saver saver;
  private final Scripting scripting;
  private final ForeignSlots foreignSlots;

  public DatabaseCommands(
      Dataset dataset, Saver saver, Scripting scripting, ForeignSlots foreignSlots) {
    this.dataset = dataset;
    this.saver = saver;
    this.scripting = scripting;
    this.foreignSlots = foreignSlots;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("dbsize", this::size)
        .add("flushdb", this::flushOne)
        .add("flushall", this::flushAll)
        .add("swapdb", this::swap);
  }

  private void size(Call call) {
    Keyspace keyspace = call.database().keyspace();
    call.reply().integer(keyspace.size() - foreignSlots.countKeys(keyspace));
  }

  private void flushOne(Call call) {
    flush(call, List.of(call.database()));
    call.reply().ok();
  }

  private void flushAll(Call call) {
    flush(call, call.session().databases());
    scripting.cache().withholdEvaluated();
    if (!saver.followsReplacedData()) {
      call.reply().ok();
    } else if (call.isReplayed()) {
      saver.dataReplaced(() -> {}, _ -> {});
    } else if (call.mayBlock()) {
      Deferred deferred = Connection.of(call).defer();
      saver.dataReplaced(
          () -> deferred.reply(Replies::ok),
          cause ->
              deferred.fail(
                  "MISCONF The keys are flushed, but are still in the data file: " + cause));
    } else {
      // A transaction or script goes on, and its reply waits.
      saver.dataReplaced(Connection.of(call).output().delay(call), _ -> {});
      call.reply().ok();
    }
  }

  /** Even a flush of nothing is replicated: slot moves watch for it. */
  private void flush(Call call, List<Database> databases) {
    Options options = new Options(call, 1);
    if (!options.take("ASYNC")) {
      options.take("SYNC");
    }
    options.end();
    databases.forEach(dataset::flush);
    call.replicate();
  }

  private void swap(Call call) {
    if (dataset.hasSlots()) {
      throw new CommandException("ERR SWAPDB is not allowed in cluster mode");
    }
    long firstIndex = index(call, 1, "first");
    long secondIndex = index(call, 2, "second");
    Keyspace first = call.session().database(firstIndex).keyspace();
    Keyspace second = call.session().database(secondIndex).keyspace();
    if (firstIndex != secondIndex) {
      Keyspace aside = dataset.newKeyspace();
      dataset.transfer(first, aside);
      dataset.transfer(second, first);
      dataset.transfer(aside, second);
      call.replicate();
      call.session().database(firstIndex).replaced(SlotSet.ALL);
      call.session().database(secondIndex).replaced(SlotSet.ALL);
    }
    call.reply().ok();
  }

  private static long index(Call call, int position, String which) {
    return call.integer(
        position, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid " + which + " DB index");
  }
}
