package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.ScanCursors;
import io.baton.node.command.ScanOptions;
import io.baton.node.data.Database;
import io.baton.node.routing.ForeignSlots;
import io.baton.protocol.Glob;
import io.baton.store.Entry;
import io.baton.store.EntryVisitor;
import io.baton.store.Key;
import io.baton.store.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Listing keys. A reply starts with its length, so the keys are walked twice, to count and then to
 * write them: however many there are, none is gathered on the heap.
 */
public final class ScanCommands {

  /** After drawing this many expired keys in a row, RANDOMKEY searches instead. */
  private static final int MAX_DRAWS = 1000;

  private static final int SEARCH_STEP_KEYS = 1000;

  private final RandomGenerator random;
  private final ForeignSlots foreignSlots;

  public ScanCommands(RandomGenerator random, ForeignSlots foreignSlots) {
    this.foreignSlots = foreignSlots;
    this.random = random;
  }

  public void addTo(Handlers handlers) {
    handlers.add("keys", this::keys).add("scan", this::scan).add("randomkey", this::randomKey);
  }

  private void keys(Call call) {
    new Page(call.database(), 0, Integer.MAX_VALUE, matching(call.arg(1))).writeKeys(call.reply());
  }

  private void scan(Call call) {
    boolean marked = call.database().keyspace().slotCount() == 1;
    long cursor = marked ? ScanCursors.read(call, 1) : ScanCursors.readUnmarked(call, 1);
    ScanOptions options = ScanOptions.parse(new Options(call, 2), call, null);
    Predicate<Entry> wanted =
        entry ->
            (options.type() == null || entry.type() == options.type())
                && options.matches(entry.key());
    Page page = new Page(call.database(), cursor, options.count(), wanted);
    call.reply().array(2);
    call.reply()
        .bulk(
            marked
                ? ScanCursors.show(call, page.nextCursor)
                : Long.toUnsignedString(page.nextCursor));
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
      if (!foreignSlots.contains(key.slot()) && database.find(key) != null) {
        call.reply().bulk(key);
        return;
      }
    }
    searchForKey(database, call.reply());
  }

  private void searchForKey(Database database, Replies reply) {
    List<byte[]> found = new ArrayList<>();
    EntryVisitor collector =
        entry -> {
          if (isListed(database, entry)) {
            found.add(entry.key().toArray());
          }
        };
    long cursor = 0;
    do {
      cursor = database.keyspace().scan(cursor, SEARCH_STEP_KEYS, collector);
    } while (cursor != 0 && found.isEmpty());
    if (found.isEmpty()) {
      reply.nil();
    } else {
      reply.bulk(found.get(random.nextInt(found.size())));
    }
  }

  private boolean isListed(Database database, Entry entry) {
    return !database.isExpired(entry) && !foreignSlots.contains(entry.slot());
  }

  private static Predicate<Entry> matching(Bytes pattern) {
    Glob glob = new Glob(pattern.toArray());
    return entry -> glob.matches(entry.key().toArray());
  }

  /** The wanted keys among some that follow a cursor. */
  private final class Page {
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
            if (isListed(database, entry) && wanted.test(entry)) {
              visitor.visit(entry);
            }
          };
      return database.keyspace().scan(cursor, count, filter);
    }
  }
}
