package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.data.Usage;
import io.baton.store.Entry;
import java.util.function.Consumer;

/** OBJECT and MEMORY USAGE. Asking about a key does not count as using it. */
public final class ObjectCommands {
  private static final String AFTER_A_SWITCH =
      " Please note that when switching between policies at runtime LRU and LFU data will take some"
          + " time to adjust.";

  private final Usage usage;

  public ObjectCommands(Usage usage) {
    this.usage = usage;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("object")
        .add(
            "object|encoding", call -> describe(call, entry -> call.reply().bulk(entry.encoding())))
        .add("object|refcount", call -> describe(call, _ -> call.reply().integer(1)))
        .add("object|idletime", call -> describe(call, entry -> idleTime(call, entry)))
        .add("object|freq", call -> describe(call, entry -> frequency(call, entry)))
        .addContainer("memory")
        .add("memory|usage", ObjectCommands::memoryUsage);
  }

  private void idleTime(Call call, Entry entry) {
    if (usage.countsUses()) {
      throw new CommandException(
          "ERR An LFU maxmemory policy is selected, idle time not tracked." + AFTER_A_SWITCH);
    }
    call.reply().integer(usage.idleSeconds(entry.usage()));
  }

  private void frequency(Call call, Entry entry) {
    if (!usage.countsUses()) {
      throw new CommandException(
          "ERR An LFU maxmemory policy is not selected, access frequency not tracked."
              + AFTER_A_SWITCH);
    }
    call.reply().integer(usage.frequency(entry.usage()));
  }

  /** The figure is exact, so no number of samples could improve it. */
  private static void memoryUsage(Call call) {
    Options options = new Options(call, 3);
    while (options.take("SAMPLES", 1)) {
      if (options.nextInteger() < 0) {
        throw CommandException.syntax();
      }
    }
    options.end();
    describe(call, entry -> call.reply().integer(entry.memoryBytes()));
  }

  private static void describe(Call call, Consumer<Entry> reply) {
    Entry entry = call.database().peek(call.key(2));
    if (entry == null) {
      call.reply().nil();
    } else {
      reply.accept(entry);
    }
  }
}
