package io.baton.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.snapshot.SnapshotFields;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.rdb.RdbReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.Optional;

/** Shows each key of a snapshot in turn, and so needs memory only for the largest. */
final class SnapshotScanner implements RdbReader.Target, AutoCloseable {
  private final Store store = newStore();
  private final Keyspace scratch = store.newKeyspace(1);
  private final Visitor visitor;
  private int database;

  /** Takes what a snapshot holds. */
  interface Visitor {
    /** The entry is lent for the call only. */
    void key(int database, Entry entry) throws IOException;

    default void library(byte[] code) throws IOException {}

    default void field(String name, byte[] value) {}

    default void importUnderWay() {}
  }

  SnapshotScanner(Visitor visitor) {
    this.visitor = visitor;
  }

  /** The layout of the cluster that a snapshot is from, if this field gives it. */
  static Optional<DatabaseLayout> layoutIn(String field, byte[] value) {
    return field.equals(SnapshotFields.SHARDED_DATABASES)
        ? Optional.of(new DatabaseLayout(Integer.parseInt(new String(value, US_ASCII))))
        : Optional.empty();
  }

  static Store newStore() {
    var random = new SecureRandom();
    return new Store(random.nextLong(), random.nextLong());
  }

  /** Deletes a key, and frees its memory at once. */
  static void drop(Keyspace keyspace, Key key) {
    keyspace.delete(key);
    while (keyspace.store().hasGarbage()) {
      keyspace.store().reclaim();
    }
  }

  /** A visitor's failure leaves the reader as an {@link UncheckedIOException}. */
  RdbReader newReader() {
    return new RdbReader(this);
  }

  @Override
  public int slotOf(byte[] bytes, int offset, int length) {
    return 0;
  }

  @Override
  public Keyspace database(int index) {
    database = index;
    return scratch;
  }

  @Override
  public void aux(String name, Bytes value) {
    visitor.field(name, value.toArray());
  }

  @Override
  public void importUnderWay() {
    visitor.importUnderWay();
  }

  @Override
  public void loaded(Key key) {
    Entry entry = scratch.find(key);
    try {
      if (entry != null) {
        visitor.key(database, entry);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    drop(scratch, key);
  }

  @Override
  public void library(byte[] code) {
    try {
      visitor.library(code);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    store.close();
  }
}
