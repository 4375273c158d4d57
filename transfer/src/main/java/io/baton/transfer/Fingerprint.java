package io.baton.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.Reply;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import io.baton.store.list.ListValue;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.RdbException;
import io.baton.store.sortedset.SortedSetValue;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Reduces a value to a number that does not depend on how a server encodes or orders it. */
final class Fingerprint implements AutoCloseable {
  static final long MISSING = 0;

  private final Store store = SnapshotScanner.newStore();
  private final Keyspace scratch = store.newKeyspace(1);
  private final Key key = Key.of(new byte[0], 0);
  private final MessageDigest digest;

  Fingerprint() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }

  /** Takes the reply to DUMP. */
  long of(Reply dump) throws IOException {
    return dump instanceof Reply.Bulk payload ? read(payload, this::of) : MISSING;
  }

  /** The same payload in the format that both Valkey and Redis read. */
  byte[] portable(Reply.Bulk payload) throws IOException {
    return read(payload, Dump::serialize);
  }

  long of(Entry entry) {
    switch (entry.type()) {
      case STRING -> add(entry.string());
      case LIST -> {
        ListValue list = ListValue.of(entry);
        LongStream.range(0, list.size()).forEach(i -> add(list.get(i)));
      }
      case SORTED_SET -> {
        SortedSetValue set = SortedSetValue.of(entry);
        for (long i = 0; i < set.size(); i++) {
          add(set.memberAt(i));
          // The sum turns -0 into 0, as a packed sorted set does.
          add(Double.doubleToLongBits(set.scoreAt(i) + 0.0));
        }
      }
      case SET -> addUnordered(SetValue.of(entry).walk(), /* hasValues= */ false);
      case HASH -> addUnordered(HashValue.of(entry).walk(), /* hasValues= */ true);
      case STREAM -> addStream(StreamValue.of(entry));
    }
    digest.update(entry.type().label().getBytes(US_ASCII));
    return finish();
  }

  @Override
  public void close() {
    store.close();
  }

  private <T> T read(Reply.Bulk payload, Function<Entry, T> reader) throws IOException {
    try {
      Dump.restore(Slice.of(payload.bytes()), scratch, key, Keyspace.NO_DEADLINE);
      return reader.apply(requireNonNull(scratch.find(key)));
    } catch (RdbException e) {
      throw new IOException("cannot compare a value: " + e.getMessage(), e);
    } finally {
      SnapshotScanner.drop(scratch, key);
    }
  }

  private void addUnordered(UnorderedValue.Walk walk, boolean hasValues) {
    long sum = 0;
    for (Element element = walk.next(); element != null; element = walk.next()) {
      add(element.name());
      if (hasValues) {
        add(element.value());
        add(element.deadline());
      }
      sum += finish();
    }
    add(sum);
  }

  /** Times and statistics are left out, since servers do not replicate them exactly. */
  private void addStream(StreamValue stream) {
    for (long rank = 0; rank < stream.size(); rank++) {
      add(stream.entries().idAt(rank));
      StreamEntries.Fields fields = stream.entries().fieldsAt(rank);
      for (int i = 0; i < fields.count(); i++) {
        add(fields.nextName());
        add(fields.nextValue());
      }
    }
    add(stream.lastId());
    StreamGroups groups = stream.groups();
    for (long i = 0; i < groups.count(); i++) {
      Group group = groups.at(i);
      // Each server forgets idempotent IDs by its own clock.
      if (group.isReserved()) {
        continue;
      }
      add(group.name());
      add(group.lastId());
      PendingEntries.Run pending = groups.pending(group).all();
      for (long at = 0; at < pending.size(); at++) {
        Pending entry = pending.get(at);
        add(entry.id());
        add(groups.consumers(group).nameOf(entry.owner()));
      }
    }
  }

  private void add(StreamId id) {
    add(id.millis());
    add(id.sequence());
  }

  private void add(Bytes bytes) {
    add(bytes.length());
    digest.update(bytes.toArray());
  }

  private void add(long number) {
    digest.update(ByteBuffer.allocate(Long.BYTES).putLong(0, number));
  }

  private long finish() {
    return ByteBuffer.wrap(digest.digest()).getLong();
  }
}
