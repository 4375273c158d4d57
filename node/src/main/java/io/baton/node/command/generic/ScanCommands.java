package io.baton.node.command.generic;

import io.baton.node.command.Call;
import io.baton.node.command.CommandException;
import io.baton.node.command.Handlers;
import io.baton.node.command.Options;
import io.baton.node.command.Replies;
import io.baton.node.data.Database;
import io.baton.protocol.Glob;
import io.baton.store.Bytes;
import io.baton.store.Entry;
import io.baton.store.EntryVisitor;
import io.baton.store.Key;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Listing keys. A reply starts with its length, so the keys are walked twice, to count and then to
 * write them: however many there are, none is gathered on the heap.
 */
public final class ScanCommands {
  private static final int DEFAULT_COUNT = 10;

  /** RANDOMKEY gives up after drawing this many expired keys in a row. */
  private static final int MAX_DRAWS = 1000;

  /** SCAN takes the name of any of Valkey's types, and finds no keys of those that Baton lacks. */
  private static final Set<String> TYPE_NAMES =
      Set.of("string", "list", "set", "zset", "hash", "stream");

  private final RandomGenerator random;

  public ScanCommands(RandomGenerator random) {
    this.random = random;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("keys", ScanCommands::keys)
        .add("scan", ScanCommands::scan)
        .add("randomkey", this::randomKey);
  }

  private static void keys(Call call) {
    new Page(call.database(), 0, Integer.MAX_VALUE, matching(call.arg(1))).writeKeys(call.reply());
  }

  private static void scan(Call call) {
    long cursor = cursor(call.text(1));
    int count = DEFAULT_COUNT;
    Predicate<Entry> byName = _ -> true;
    Predicate<Entry> byType = _ -> true;
    Options options = new Options(call, 2);
    while (options.hasNext()) {
      if (options.take("COUNT")) {
        count = Math.clamp(options.nextInteger(), 0, Integer.MAX_VALUE);
        if (count == 0) {
          throw CommandException.syntax();
        }
      } else if (options.take("MATCH")) {
        byName = matching(call.arg(options.next()));
      } else if (options.take("TYPE")) {
        byType = ofType(options.nextText());
      } else {
        throw CommandException.syntax();
      }
    }
    Page page = new Page(call.database(), cursor, count, byType.and(byName));
    call.reply().array(2);
    call.reply().bulk(Long.toUnsignedString(page.nextCursor));
    page.writeKeys(call.reply());
  }

  private void randomKey(Call call) {
    Database database = call.database();
    for (int draws = 0; draws < MAX_DRAWS; draws++) {
      Entry entry = database.keyspace().random(random);
      if (entry == null) {
        break;
      }
      Key key = Key.of(entry.key().toArray(), entry.slot());
      if (database.find(key) != null) {
        call.reply().bulk(key);
        return;
      }
    }
    call.reply().nil();
  }

  private static long cursor(String text) {
    try {
      return Long.parseUnsignedLong(text);
    } catch (NumberFormatException e) {
      throw new CommandException("ERR invalid cursor");
    }
  }

  private static Predicate<Entry> matching(Bytes pattern) {
    Glob glob = new Glob(pattern.toArray());
    return entry -> glob.matches(entry.key().toArray());
  }

  private static Predicate<Entry> ofType(String name) {
    String label = name.toLowerCase(Locale.ROOT);
    if (!TYPE_NAMES.contains(label)) {
      throw new CommandException("ERR unknown type name '" + name + "'");
    }
    return entry -> entry.type().label().equals(label);
  }

  /** The wanted keys among some that follow a cursor. */
  private static final class Page {
    private final Database database;
    private final long cursor;
    private final int count;
    private final Predicate<Entry> wanted;
    private final long nextCursor;
    private int size;

    Page(Database database, long cursor, int count, Predicate<Entry> wanted) {
      this.database = database;
      this.cursor = cursor;
      this.count = count;
      this.wanted = wanted;
      this.nextCursor = walk(_ -> size++);
    }

    void writeKeys(Replies reply) {
      reply.array(size);
      if (size > 0) {
        walk(entry -> reply.bulk(entry.key()));
      }
    }

    private long walk(EntryVisitor visitor) {
      EntryVisitor filter =
          entry -> {
            if (!database.isExpired(entry) && wanted.test(entry)) {
              visitor.visit(entry);
            }
          };
      return database.keyspace().scan(cursor, count, filter);
    }
  }
}
