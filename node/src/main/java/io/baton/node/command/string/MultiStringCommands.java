package io.baton.node.command.string;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static io.baton.store.ValueType.STRING;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.data.Database;
import io.baton.node.data.Propagation;
import io.baton.store.Entry;
import io.baton.store.Key;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reading and writing several strings at once. */
public final class MultiStringCommands {
  private MultiStringCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("mget", MultiStringCommands::get)
        .add("mset", MultiStringCommands::set)
        .add("msetnx", MultiStringCommands::setIfAbsent)
        .add("msetex", MultiStringCommands::setWithOptions);
  }

  /** A key of another type reads as absent. */
  private static void get(Call call) {
    call.reply().array(call.count() - 1);
    for (int i = 1; i < call.count(); i++) {
      Entry entry = call.database().read(call.key(i));
      call.reply().bulkOrNil(entry != null && entry.type() == STRING ? entry.string() : null);
    }
  }

  private static void set(Call call) {
    Pairs.ofAllArguments(call, "mset").write(NO_DEADLINE, false);
    call.reply().ok();
  }

  private static void setIfAbsent(Call call) {
    Pairs pairs = Pairs.ofAllArguments(call, "msetnx");
    boolean absent = pairs.allKeys(Objects::isNull);
    if (absent) {
      pairs.write(NO_DEADLINE, false);
    }
    call.reply().integer(absent ? 1 : 0);
  }

  private static void setWithOptions(Call call) {
    long count = call.integer(1, 1, Integer.MAX_VALUE, "ERR invalid numkeys value or out of range");
    if (2 + 2 * count > call.count()) {
      throw CommandException.syntax();
    }
    Pairs pairs = new Pairs(call, 2, 2 + 2 * (int) count);
    SetOptions options = SetOptions.ofMsetex(call, pairs.end());
    boolean allowed = pairs.allKeys(options::allows);
    if (allowed) {
      pairs.write(options.deadline(), options.keepsDeadline());
    }
    call.reply().integer(allowed ? 1 : 0);
  }

  /** The keys and values among a call's arguments. */
  private record Pairs(Call call, int start, int end) {
    static Pairs ofAllArguments(Call call, String command) {
      if (call.count() % 2 == 0) {
        throw CommandException.wrongArity(command);
      }
      return new Pairs(call, 1, call.count());
    }

    boolean allKeys(Predicate<@Nullable Entry> condition) {
      for (int at = start; at < end; at += 2) {
        if (!condition.test(call.database().find(call.key(at)))) {
          return false;
        }
      }
      return true;
    }

    /** If memory runs out midway, the writes made until then are still replicated. */
    void write(long deadline, boolean keepDeadlines) {
      Database database = call.database();
      if (deadline != NO_DEADLINE && database.isPast(deadline)) {
        KeyWrites.deleteAll(call, start, end, 2);
        return;
      }
      call.reserveMemory();
      int at = start;
      try {
        for (; at < end; at += 2) {
          Key key = call.key(at);
          long own = keepDeadlines ? Strings.deadlineOf(database.find(key)) : deadline;
          database.keyspace().setString(key, call.value(at + 1), own);
          Strings.changed(call, key, deadline);
        }
      } finally {
        if (at > start) {
          new Pairs(call, start, at).replicate(deadline, keepDeadlines);
        }
      }
    }

    private void replicate(long deadline, boolean keepDeadlines) {
      Propagation.Builder effect =
          keepDeadlines || deadline != NO_DEADLINE
              ? call.replicateAs("MSETEX").add((end - start) / 2)
              : call.replicateAs("MSET");
      for (int at = start; at < end; at++) {
        effect.add(call.value(at));
      }
      if (keepDeadlines) {
        effect.add("KEEPTTL");
      } else if (deadline != NO_DEADLINE) {
        effect.add("PXAT").add(deadline);
      }
      effect.emit();
    }
  }
}
