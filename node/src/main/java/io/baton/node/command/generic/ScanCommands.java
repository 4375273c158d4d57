package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.KeyPage;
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

/** Listing keys. */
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
    page(call, 0, Integer.MAX_VALUE, matching(call.arg(1))).writeKeys(call.reply());
  }

  private void scan(Call call) {
    boolean marked = call.database().keyspace().slotCount() == 1;
    long cursor = marked ? ScanCursors.read(call, 1) : ScanCursors.readUnmarked(call, 1);
    ScanOptions options = ScanOptions.parse(new Options(call, 2), call, null);
    KeyPage page = page(call, cursor, options.count(), options::selects);

    call.reply().array(2);
    call.reply()
        .bulk(
            marked
                ? ScanCursors.show(call, page.nextCursor())
                : Long.toUnsignedString(page.nextCursor()));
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

  private KeyPage page(Call call, long cursor, int count, Predicate<Entry> wanted) {
    return new KeyPage(
        call.database(),
        cursor,
        count,
        entry -> !foreignSlots.contains(entry.slot()) && wanted.test(entry));
  }
}
