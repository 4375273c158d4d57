package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.store.Entry;
import io.baton.store.FrozenKeyspace;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.Rope;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes frozen databases as an uncompressed RDB file, in bounded steps. The caller appends the
 * {@link Crc64} of the output, least significant byte first, and closes the views.
 */
public final class RdbWriter {
  private static final byte[] HEADER = ("REDIS00" + Rdb.VERSION).getBytes(US_ASCII);

  /** Version 11 has no way to write a field's deadline. */
  private static final byte[] VALKEY_HEADER = ("VALKEY0" + Rdb.VALKEY_VERSION).getBytes(US_ASCII);

  private final List<@Nullable FrozenKeyspace> databases;
  private final Iterator<RdbAux> aux;
  private final Iterator<byte[]> libraries;

  /** What is yet to be copied out of the last field or elements, which may be long. */
  private final Rope unwritten = new Rope();

  private int unwrittenFrom;
  private boolean started;
  private boolean finished;
  private int nextDatabase;
  private @Nullable FrozenKeyspace database;
  private @Nullable Entry entry;
  private int valueBytesWritten;
  private CollectionFormat.@Nullable Writer collection;

  /** A database's number is its index in the list. The aux fields are drawn as they are needed. */
  public RdbWriter(List<@Nullable FrozenKeyspace> databases, Iterator<RdbAux> aux) {
    this(databases, aux, List.<byte[]>of().iterator());
  }

  /** The same, with the code of some libraries of functions. */
  public RdbWriter(
      List<@Nullable FrozenKeyspace> databases, Iterator<RdbAux> aux, Iterator<byte[]> libraries) {
    this.libraries = libraries;
    this.databases = databases;
    this.aux = aux;
  }

  /** Appends about {@code budgetBytes}, and returns whether the EOF opcode has been written. */
  public boolean step(ByteSink out, int budgetBytes) {
    long end = (long) out.size() + Math.max(budgetBytes, 1);
    while (!finished && out.size() < end) {
      int room = (int) (end - out.size());
      if (unwritten.totalBytes() > 0) {
        continueUnwritten(out, room);
      } else if (entry != null) {
        continueValue(out, entry.string(), room);
      } else if (collection != null) {
        collection = collection.step(unwritten, room) ? null : collection;

      } else if (database != null) {
        Entry next = database.next();
        announceSlot(out, database.slotBegun());
        startEntry(out, next);
      } else if (!started) {
        out.put(
            databases.stream().anyMatch(view -> view != null && view.hasFieldDeadlines())
                ? VALKEY_HEADER
                : HEADER);
        started = true;
      } else if (nextDatabase == 0 && aux.hasNext()) {
        putAux(unwritten, aux.next());
      } else if (libraries.hasNext()) {
        LibraryDump.put(out, libraries.next());
      } else if (nextDatabase < databases.size()) {
        startDatabase(out, nextDatabase++);
      } else {
        out.putByte(Rdb.EOF);
        finished = true;
      }
    }
    return finished;
  }

  /** Lets go of a long element. Only a writer that has not finished needs this. */
  public void close() {
    unwritten.clear();
  }

  private void continueUnwritten(ByteSink out, int budgetBytes) {
    int count = (int) Math.min(unwritten.totalBytes() - unwrittenFrom, budgetBytes);
    if (unwritten.splices().isEmpty()) {
      out.put(unwritten.array(), unwrittenFrom, count);
    } else {
      out.put(unwritten.slice(), unwrittenFrom, count);
    }
    unwrittenFrom += count;
    if (unwrittenFrom == unwritten.totalBytes()) {
      unwritten.clear();
      unwrittenFrom = 0;
    }
  }

  private static void putAux(ByteSink out, RdbAux field) {
    out.putByte(Rdb.AUX);
    Rdb.putString(out, Slice.of(field.name().getBytes(UTF_8)));
    Rdb.putString(out, field.value());
  }

  private void startDatabase(ByteSink out, int index) {
    FrozenKeyspace next = databases.get(index);
    if (next != null && next.size() > 0) {
      out.putByte(Rdb.SELECT_DATABASE);
      Rdb.putLength(out, index);
      out.putByte(Rdb.RESIZE_DATABASE);
      Rdb.putLength(out, next.size());
      Rdb.putLength(out, next.sizeWithDeadline());
      database = next;
    }
  }

  /** Lets a reader make the slot's table at its final size. */
  private static void announceSlot(ByteSink out, FrozenKeyspace.@Nullable SlotSize slot) {
    if (slot != null && slot.keys() >= Piece.MIN_HINT) {
      String counts = slot.slot() + "," + slot.keys() + "," + slot.keysWithDeadline();
      putAux(out, new RdbAux(Rdb.SLOT_INFO_FIELD, Slice.of(counts.getBytes(UTF_8))));
    }
  }

  private void startEntry(ByteSink out, @Nullable Entry next) {
    if (next == null) {
      database = null;
      return;
    }
    if (next.deadline() != Keyspace.NO_DEADLINE) {
      out.putByte(Rdb.DEADLINE_MILLIS);
      out.putLittleEndian(next.deadline(), Long.BYTES);
    }
    out.putByte(Formats.rdbType(next));
    Rdb.putString(out, next.key());
    if (next.type() != ValueType.STRING) {
      collection = Formats.of(next.type()).format().writer(next);
      return;
    }
    Rdb.putLength(out, next.string().length());
    entry = next;
    valueBytesWritten = 0;
  }

  private void continueValue(ByteSink out, Bytes value, int budgetBytes) {
    int count = Math.min(value.length() - valueBytesWritten, budgetBytes);
    out.put(value, valueBytesWritten, count);
    valueBytesWritten += count;
    if (valueBytesWritten == value.length()) {
      entry = null;
    }
  }
}
