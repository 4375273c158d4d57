package io.baton.store.digest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.list.ListValue;
import io.baton.store.sortedset.SortedSetValue;
import io.baton.store.stream.StreamValue;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A checksum of keys that depends neither on their order nor on their encodings, so two servers
 * that ran the same commands have the same. It tells accidents apart, not forgeries. A stream
 * counts by its length and last ID, and a HyperLogLog by its name, since reads change their other
 * bytes. A deadline counts by being there.
 */
public final class Digest {
  private static final byte[] HYPERLOGLOG = "HYLL".getBytes(US_ASCII);

  private final CRC32C crc = new CRC32C();
  private final byte[] buffer = new byte[8192];
  private final long now;
  private long sum;
  private long content;
  private long keys;

  /** Keys and fields whose deadline is before {@code now} are left out. */
  public Digest(long now) {
    this.now = now;
  }

  public long value() {
    return sum;
  }

  public long keys() {
    return keys;
  }

  public void add(int database, Entry entry) {
    long deadline = entry.deadline();
    if (isPast(deadline)) {
      return;
    }
    long name = mix(mix(mix(of(entry.key()), database), entry.type().tag()), mark(deadline));
    content = 0;
    switch (entry.type()) {
      case STRING -> content = isHyperLogLog(entry.string()) ? 0 : of(entry.string());
      case HASH -> HashValue.of(entry).forEach(this::addField);
      case SET -> SetValue.of(entry).forEach(member -> content += of(member.name()));
      case LIST -> addList(ListValue.of(entry));
      case SORTED_SET -> addSortedSet(SortedSetValue.of(entry));
      case STREAM -> addStream(StreamValue.of(entry));
    }
    // A hash goes with its last field.
    if (content != 0 || entry.type() != ValueType.HASH) {
      sum += mix(name, content);
      keys++;
    }
  }

  private void addField(Element field) {
    if (!isPast(field.deadline())) {
      content += mix(mix(of(field.name()), of(field.value())), mark(field.deadline()));
    }
  }

  private void addList(ListValue list) {
    for (long index = 0; index < list.size(); index++) {
      content = mix(content, of(list.get(index)));
    }
  }

  /** Adding zero makes the two zeros one, as some encodings do. */
  private void addSortedSet(SortedSetValue set) {
    set.forEach(
        0,
        set.size(),
        /* descending= */ false,
        (member, score) -> content += mix(of(member), Double.doubleToLongBits(score + 0.0)));
  }

  private void addStream(StreamValue stream) {
    content = mix(mix(stream.size(), stream.lastId().millis()), stream.lastId().sequence());
  }

  /** Redis 6 and older read the clock once for a key and again for their log. */
  private static int mark(long deadline) {
    return deadline == Keyspace.NO_DEADLINE ? 0 : 1;
  }

  private boolean isPast(long deadline) {
    return deadline != Keyspace.NO_DEADLINE && deadline < now;
  }

  private boolean isHyperLogLog(Bytes string) {
    int length = Math.min(string.length(), HYPERLOGLOG.length);
    string.copyTo(0, buffer, 0, length);
    return Arrays.equals(buffer, 0, length, HYPERLOGLOG, 0, HYPERLOGLOG.length);
  }

  private long of(Bytes bytes) {
    crc.reset();
    for (int from = 0; from < bytes.length(); from += buffer.length) {
      int count = Math.min(buffer.length, bytes.length() - from);
      bytes.copyTo(from, buffer, 0, count);
      crc.update(buffer, 0, count);
    }
    return mix(crc.getValue(), bytes.length());
  }

  /** Not linear, so that a sum of results notices two values that have changed places. */
  private static long mix(long first, long second) {
    long mixed = (Long.rotateLeft(first, 29) ^ second) * 0x9e3779b97f4a7c15L + first + 1;
    return (mixed ^ (mixed >>> 32)) * 0x9e3779b97f4a7c15L;
  }
}
