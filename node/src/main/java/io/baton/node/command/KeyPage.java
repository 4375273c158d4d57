package io.baton.node.command;

import io.baton.node.call.Replies;
import io.baton.node.data.Database;
import io.baton.store.Entry;
import io.baton.store.EntryVisitor;
import java.util.function.Predicate;

/**
 * The wanted keys among some that follow a cursor. A reply starts with its length, so the keys are
 * walked twice, to count and then to write them: however many there are, none is gathered on the
 * heap.
 */
public final class KeyPage {
  private final Database database;
  private final long cursor;
  private final int count;
  private final Predicate<Entry> wanted;
  private final long nextCursor;
  private int size;

  public KeyPage(Database database, long cursor, int count, Predicate<Entry> wanted) {
    this.database = database;
    this.cursor = cursor;
    this.count = count;
    this.wanted = wanted;
    this.nextCursor = walk(_ -> size++);
  }

  public long nextCursor() {
    return nextCursor;
  }

  public void writeKeys(Replies reply) {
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
