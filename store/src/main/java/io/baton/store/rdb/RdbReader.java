package io.baton.store.rdb;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.SlotFunction;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.StoreFullException;
import org.jspecify.annotations.Nullable;

/**
 * Loads an RDB file from chunks that may be cut anywhere, with work in proportion to each chunk.
 *
 * <p>Keys are stored as they arrive, expired or not, and the checksum comes last. After an
 * exception the reader is spent, and the caller should discard what was loaded.
 */
public final class RdbReader {
  /** Where the contents go. */
  public interface Target extends SlotFunction {
    Keyspace database(int index) throws RdbException;

    /** The value is lent for the call only. */
    void aux(String name, Bytes value) throws RdbException;

    /** Where a long auxiliary field is held, if not on the heap. */
    default @Nullable Store store() {
      return null;
    }

    /** Says that a key's value is whole. An empty collection has left no key. */
    default void loaded(Key key) throws RdbException {}

    /** Says that the keys which follow were in this slot of a cluster. */
    default void slotBegins(int slot) throws RdbException {}

    /** Says that Valkey was importing slots, so the file has keys that were not yet its own. */
    default void importUnderWay() {}

    /** Says that what a module saved beside its keys, if it has any, is left out. */
    default void moduleSkipped(String module) {}

    /** Takes the code of a library of functions. */
    default void library(byte[] code) throws RdbException {
      throw new RdbException("unsupported function library");
    }
  }

  private final RdbParser parser;
  private final RdbInput in = new RdbInput();
  private final Crc64 crc = new Crc64();

  /** The start of an item that the last chunk cut short. */
  private final ByteSink cutItem = new ByteSink();

  private long parsedBytes;
  private long storedChecksum;
  private int checksumBytes;

  public RdbReader(Target target) {
    parser = new RdbParser(target);
    in.use(target.store());
  }

  /** Returns how many bytes it consumed: all, unless the file ended inside the chunk. */
  public int feed(byte[] bytes, int offset, int length) throws RdbException {
    int end = offset + length;
    int at = offset;
    while (cutItem.size() > 0 && at < end) {
      extendCutItem(bytes[at++]);
    }
    at = parse(bytes, at, end);
    crc.update(bytes, offset, at - offset);
    while (at < end && !finished()) {
      extendChecksum(bytes[at++]);
    }
    if (finished()) {
      close();
    }
    return at - offset;
  }

  /** Frees what it has of a long value. Only a reader that has not finished needs this. */
  public void close() {
    in.close();
  }

  /** Whether the whole file has been read and verified. */
  public boolean finished() {
    return parser.reachedEof() && (checksumBytes == Long.BYTES || !parser.hasChecksum());
  }

  /** Going byte by byte ensures that the item, once whole, is all that the buffer holds. */
  private void extendCutItem(byte next) throws RdbException {
    cutItem.putByte(next);
    in.reset(cutItem.array(), 0, cutItem.size(), parsedBytes);
    if (tryAdvance()) {
      cutItem.clear();
    }
  }

  /** Returns the index after the EOF opcode, or {@code end}. */
  private int parse(byte[] bytes, int from, int end) throws RdbException {
    in.reset(bytes, from, end - from, parsedBytes);
    while (in.remaining() > 0 && !parser.reachedEof()) {
      int start = in.position();
      if (!tryAdvance()) {
        cutItem.put(bytes, start, end - start);
        return end;
      }
    }
    return in.position();
  }

  private boolean tryAdvance() throws RdbException {
    int start = in.position();
    try {
      parser.advance(in);
    } catch (RdbInput.Truncated _) {
      return false;
    } catch (StoreFullException e) {
      RdbException refusal = in.error("the data does not fit: " + e.getMessage());
      refusal.initCause(e);
      throw refusal;
    }
    parsedBytes += in.position() - start;
    return true;
  }

  private void extendChecksum(byte next) throws RdbException {
    storedChecksum |= (next & 0xffL) << (Byte.SIZE * checksumBytes);
    boolean whole = checksumBytes == Long.BYTES - 1;
    // A writer that computes no checksum stores zero.
    if (whole && storedChecksum != 0 && storedChecksum != crc.value()) {
      throw new RdbException("the data does not match its checksum at byte " + parsedBytes);
    }
    checksumBytes++;
  }
}
