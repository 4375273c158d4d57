package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.ScanOptions;
import io.baton.node.data.Database;
import io.baton.protocol.Glob;
import io.baton.store.Entry;
import io.baton.store.EntryVisitor;
import io.baton.store.Key;
import io.baton.store.bytes.Bytes;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Listing keys. A reply starts with its length, so the keys are walked twice, to count and then to
 * write them: however many there are, none is gathered on the heap.
 */
public final class ScanCommands {

  /** RANDOMKEY gives up after drawing this many expired keys in a row. */
  private static final int MAX_DRAWS = 1000;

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
    long cursor = ScanOptions.cursor(call, 1);
    ScanOptions options = ScanOptions.parse(new Options(call, 2), call, null);
    Predicate<Entry> wanted =
        entry ->
            (options.type() == null || entry.type() == options.type())
                && options.matches(entry.key());
    Page page = new Page(call.database(), cursor, options.count(), wanted);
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

  private static Predicate<Entry> matching(Bytes pattern) {
    Glob glob = new Glob(pattern.toArray());
    return entry -> glob.matches(entry.key().toArray());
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
