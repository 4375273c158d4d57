package io.baton.store.rdb;

import io.baton.store.Draft;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSink;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of DUMP and RESTORE: a type, a value as in RDB, the RDB version and a checksum. */
public final class Dump {
  static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  private static final int STEP_BYTES = 64 << 10;

  private Dump() {}

  public static byte[] serialize(Entry entry) {
    ByteSink out = new ByteSink();
    serialize(entry, out::put);
    return out.toArray();
  }

  /** Writes the payload in parts, and shares its long strings. */
  public static void serialize(Entry entry, RopeSink out) {
    Crc64 crc = new Crc64();
    Rope part = new Rope();
    CollectionFormat.Writer writer = writerOf(entry);
    try {
      part.putByte(Formats.rdbType(entry));
      boolean complete;
      do {
        complete = writer.step(part, STEP_BYTES);
        if (complete) {
          part.putLittleEndian(
              entry.hasFieldDeadlines() ? Rdb.VALKEY_VERSION : Rdb.VERSION, Short.BYTES);
        }
        part.slice().writeTo(crc::update);
        if (complete) {
          part.putLittleEndian(crc.value(), Long.BYTES);
        }
        part.slice().writeTo(out);
        part.clear();
      } while (!complete);
    } finally {
      part.clear();
    }
  }

  private static CollectionFormat.Writer writerOf(Entry entry) {
    if (entry.type() != ValueType.STRING) {
      return Formats.of(entry.type()).format().writer(entry);
    }
    return (out, _) -> {
      Rdb.putString(out, entry.string());
      return true;
    };
  }

  static byte[] withFooter(ByteSink out, int version) {
    out.putLittleEndian(version, Short.BYTES);
    out.putLittleEndian(
        checksum(new Slice().set(out.array(), 0, out.size()), out.size()), Long.BYTES);
    return out.toArray();
  }

  /** Whether a payload has a known version and the right checksum. */
  public static boolean hasValidFooter(Bytes payload) {
    return payload.length() >= FOOTER_BYTES
        && Rdb.isKnownVersion(version(payload))
        && storedChecksum(payload) == checksum(payload, payload.length() - Long.BYTES);
  }

  /** Fills in the checksum, which Redis leaves zero in what it logs of a slot's import. */
  public static Bytes sealed(Bytes payload, Store store) {
    if (payload.length() < FOOTER_BYTES || storedChecksum(payload) != 0) {
      return payload;
    }
    store.requireHeap(payload.length());
    int covered = payload.length() - Long.BYTES;
    byte[] copy = payload.toArray();
    ByteBuffer.wrap(copy)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(covered, checksum(payload, covered));
    return Slice.of(copy);
  }

  /** Replaces whatever the key holds. A damaged payload changes nothing. */
  public static void restore(Bytes payload, Keyspace keyspace, Key key, long deadline)
      throws RdbException {
    if (!hasValidFooter(payload)) {
      throw new RdbException("the payload's version or checksum is wrong");
    }
    RdbInput in = new RdbInput().reset(payload, 0, payload.length() - FOOTER_BYTES);
    int type = in.readByte();
    ValueLoader loader = new ValueLoader();
    if (!loader.start(type, version(payload))) {
      throw in.error("unsupported value type " + Rdb.describeType(type, version(payload)));
    }
    // Damage may show only at the value's end.
    try (in;
        Draft draft = new Draft(keyspace.store())) {

      boolean complete;
      do {
        complete = loader.advance(in, draft.keyspace(), draft.key(), deadline);
      } while (!complete);
      if (in.remaining() > 0) {
        throw in.error("the payload goes on after its value ends");
      }
      if (draft.isEmpty()) {
        throw in.error("the collection is empty");
      }
      draft.moveTo(keyspace, key);
    }
  }

  private static int version(Bytes payload) {
    return (int) number(payload, payload.length() - FOOTER_BYTES, Short.BYTES);
  }

  private static long storedChecksum(Bytes payload) {
    return number(payload, payload.length() - Long.BYTES, Long.BYTES);
  }

  private static long number(Bytes payload, int offset, int width) {
    byte[] bytes = new byte[width];
    payload.copyTo(offset, bytes, 0, width);
    return RdbInput.littleEndian(bytes, 0, width);
  }

  private static long checksum(Bytes payload, int length) {
    Crc64 crc = new Crc64();
    RopeSink.copy(payload, length, crc::update);
    return crc.value();
  }
}
