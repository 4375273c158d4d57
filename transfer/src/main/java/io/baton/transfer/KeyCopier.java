package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import io.baton.store.list.ListValue;
import io.baton.store.rdb.Dump;
import io.baton.store.sortedset.SortedSetValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Writes a snapshot's keys and functions to a target. */
final class KeyCopier implements SnapshotScanner.Visitor {
  /** A larger collection goes in batches, so that it neither stalls the target nor is refused. */
  private static final long MAX_RESTORE_BYTES = 1 << 20;

  private static final int BATCH_WORDS = 2000;
  private static final int BATCH_BYTES = 256 * 1024;

  private final PrimaryConnections target;
  private final Forwarder stream;

  private final LongAdder copied;

  /** Keys that the source's shard does not serve are left out. */
  KeyCopier(PrimaryConnections target, Forwarder stream, LongAdder copied) {
    this.stream = stream;
    this.target = target;

    this.copied = copied;
  }

  @Override
  public void key(int database, Entry entry) throws IOException {
    byte[] key = entry.key().toArray();
    if (!stream.takes(database, key)) {
      return;
    }
    long deadline = entry.deadline();
    boolean expires = deadline != Keyspace.NO_DEADLINE;
    if (entry.type() == ValueType.STRING) {
      byte[] value = entry.string().toArray();
      target.send(
          database,
          key,
          expires ? command("SET", key, value, "PXAT", deadline) : command("SET", key, value));
    } else if (entry.type() == ValueType.STREAM || entry.memoryBytes() <= MAX_RESTORE_BYTES) {
      byte[] payload = Dump.serialize(entry);
      target.send(
          database,
          key,
          command("RESTORE", key, expires ? deadline : 0, payload, "REPLACE", "ABSTTL"));
    } else {
      target.send(database, key, command("UNLINK", key));
      copyElements(database, key, entry);
      if (expires) {
        target.send(database, key, command("PEXPIREAT", key, deadline));
      }
    }
    copied.increment();
  }

  @Override
  public void library(byte[] code) throws IOException {
    stream.loadLibrary(code);
  }

  /**
   * A stream from a replica may begin without a SELECT, so its snapshot says which database is
   * current.
   */
  @Override
  public void field(String name, byte[] value) {
    if (name.equals("repl-stream-db")) {
      stream.select(Math.max(0, Integer.parseInt(new String(value, US_ASCII))));
    }
    SnapshotScanner.layoutIn(name, value).ifPresent(stream::setSourceLayout);
  }

  private void copyElements(int database, byte[] key, Entry entry) throws IOException {
    Batch batch = new Batch(database, key);
    switch (entry.type()) {
      case LIST -> {
        ListValue list = ListValue.of(entry);
        for (long i = 0; i < list.size(); i++) {
          batch.add("RPUSH", list.get(i).toArray());
        }
      }
      case SORTED_SET -> {
        SortedSetValue set = SortedSetValue.of(entry);
        for (long i = 0; i < set.size(); i++) {
          batch.add("ZADD", set.scoreAt(i), set.memberAt(i).toArray());
        }
      }
      case SET -> {
        UnorderedValue.Walk walk = SetValue.of(entry).walk();
        for (Element member = walk.next(); member != null; member = walk.next()) {
          batch.add("SADD", member.name().toArray());
        }
      }
      case HASH -> copyFields(batch, HashValue.of(entry).walk());
      case STRING, STREAM -> throw new IllegalArgumentException("copied whole");
    }
    batch.send();
  }

  private void copyFields(Batch batch, UnorderedValue.Walk walk) throws IOException {
    for (Element field = walk.next(); field != null; field = walk.next()) {
      byte[] name = field.name().toArray();
      byte[] value = field.value().toArray();
      if (field.deadline() == Keyspace.NO_DEADLINE) {
        batch.add("HSET", name, value);
      } else {
        target.send(
            batch.database,
            batch.key,
            command("HSETEX", batch.key, "PXAT", field.deadline(), "FIELDS", 1, name, value));
      }
    }
  }

  private final class Batch {
    private final int database;
    private final byte[] key;
    private final List<byte[]> words = new ArrayList<>();
    private long bytes;

    Batch(int database, byte[] key) {
      this.database = database;
      this.key = key;
    }

    void add(String name, Object... element) throws IOException {
      if (words.isEmpty()) {
        words.addAll(command(name, key));
      }
      for (byte[] word : command(element)) {
        words.add(word);
        bytes += word.length;
      }
      if (words.size() >= BATCH_WORDS || bytes >= BATCH_BYTES) {
        send();
      }
    }

    void send() throws IOException {
      if (!words.isEmpty()) {
        target.send(database, key, List.copyOf(words));
        words.clear();
        bytes = 0;
      }
    }
  }
}
