package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The grammar of an RDB file, from its header to the EOF opcode. */
final class RdbParser {
  private enum Expecting {
    HEADER,
    OPCODE,
    KEY,
    VALUE,
    AUX_NAME,
    AUX_VALUE,
    LIBRARY,
    MODULE_RECORD,
    MODULE_KEY,
    MODULE_VALUE,
    IMPORT_NAME,
    IMPORT_RANGE_COUNT,
    IMPORT_RANGE,
    NOTHING
  }

  private static final int HEADER_BYTES = 9;

  private static final Pattern HEADER = Pattern.compile("(?:REDIS|VALKEY)([0-9]+)");
  private static final Pattern SLOT_INFO = Pattern.compile("([0-9]{1,5}),([0-9]{1,18}),");
  private static final int FIRST_VERSION_WITH_CHECKSUM = 5;

  private final RdbReader.Target target;
  private final StringDecoder decoder = new StringDecoder();
  private final ValueLoader loader = new ValueLoader();
  private final ByteSink name = new ByteSink();
  private final ByteSink code = new ByteSink();
  private final ValueReader auxValues = new ValueReader();
  private final Key key = new Key();
  private Expecting expecting = Expecting.HEADER;
  private int version;
  private @Nullable Keyspace database;
  private long deadline = Keyspace.NO_DEADLINE;
  private long importRangesLeft;
  private @Nullable ModuleRecord moduleRecord;

  RdbParser(RdbReader.Target target) {
    this.target = target;
  }

  boolean reachedEof() {
    return expecting == Expecting.NOTHING;
  }

  boolean hasChecksum() {
    return version >= FIRST_VERSION_WITH_CHECKSUM;
  }

  /**
   * Parses one item. If the input is {@link RdbInput.Truncated}, which takes no more than a few
   * dozen bytes to cure, nothing has changed and the same bytes must be offered again.
   */
  void advance(RdbInput in) throws RdbException {
    expecting =
        switch (expecting) {
          case HEADER -> header(in);
          case OPCODE -> opcode(in);
          case KEY -> key(in);
          case VALUE -> value(in);
          case AUX_NAME ->
              decoder.advanceOnHeap(in, name) ? Expecting.AUX_VALUE : Expecting.AUX_NAME;
          case AUX_VALUE -> auxValue(in);
          case LIBRARY -> library(in);
          case MODULE_RECORD ->
              requireNonNull(moduleRecord).advance(in) ? Expecting.OPCODE : Expecting.MODULE_RECORD;
          case MODULE_KEY ->
              decoder.advanceOnHeap(in, name) ? Expecting.MODULE_VALUE : Expecting.MODULE_KEY;
          case MODULE_VALUE ->
              throw in.error("unsupported data of the module " + ModuleRecord.readName(in));
          case IMPORT_NAME ->
              decoder.advanceOnHeap(in, name)
                  ? Expecting.IMPORT_RANGE_COUNT
                  : Expecting.IMPORT_NAME;
          case IMPORT_RANGE_COUNT -> importRanges(in.readLength());
          case IMPORT_RANGE -> {
            skipLengths(in, 2);
            yield importRanges(importRangesLeft - 1);
          }
          case NOTHING -> throw new IllegalStateException("the file has ended");
        };
  }

  private Expecting header(RdbInput in) throws RdbException {
    Matcher header =
        HEADER.matcher(new String(in.array(), in.take(HEADER_BYTES), HEADER_BYTES, ISO_8859_1));
    if (!header.matches()) {
      throw new RdbException("not an RDB file: no REDIS or VALKEY header at byte 0");
    }
    version = Integer.parseInt(header.group(1));
    if (!Rdb.isKnownVersion(version)) {
      throw in.error("unsupported RDB version " + version);
    }
    return Expecting.OPCODE;
  }

  private Expecting opcode(RdbInput in) throws RdbException {
    int opcode = in.readByte();
    switch (opcode) {
      case Rdb.AUX -> {
        name.clear();
        return Expecting.AUX_NAME;
      }
      case Rdb.EOF -> {
        return Expecting.NOTHING;
      }
      case Rdb.SELECT_DATABASE -> select(in);
      case Rdb.DEADLINE_MILLIS -> deadline = in.readLittleEndian(Long.BYTES);
      case Rdb.DEADLINE_SECONDS -> deadline = 1000 * in.readLittleEndian(Integer.BYTES);
      // Hints for sizing tables and for eviction.
      case Rdb.SLOT_INFO -> {
        long slot = in.readLength();
        long keys = in.readLength();
        skipLengths(in, 1);
        expectInSlot(slot, keys);
      }
      case Rdb.RESIZE_DATABASE -> {
        long keys = in.readLength();
        skipLengths(in, 1);
        if (database != null && database.slotCount() == 1) {
          database.expect(0, keys);
        }
      }
      case Rdb.IDLE -> skipLengths(in, 1);
      case Rdb.FREQUENCY -> in.take(1);
      case Rdb.FUNCTION -> {
        code.clear();
        return Expecting.LIBRARY;
      }
      case Rdb.VALKEY_SLOT_IMPORT -> {
        if (Rdb.Dialect.of(version) != Rdb.Dialect.VALKEY) {
          return startKey(in, opcode);
        }
        target.importUnderWay();
        name.clear();
        return Expecting.IMPORT_NAME;
      }
      case Rdb.MODULE_AUX -> {
        moduleRecord = new ModuleRecord(in);
        target.moduleSkipped(moduleRecord.module());
        return Expecting.MODULE_RECORD;
      }
      case Rdb.TYPE_EARLY_MODULE, Rdb.TYPE_MODULE -> {
        name.clear();
        return Expecting.MODULE_KEY;
      }
      default -> {
        return startKey(in, opcode);
      }
    }
    return Expecting.OPCODE;
  }

  private Expecting startKey(RdbInput in, int type) throws RdbException {
    if (!loader.start(type, version)) {
      throw in.error("unsupported value type or opcode " + Rdb.describeType(type, version));
    }
    if (database == null) {
      database = target.database(0);
    }
    name.clear();
    return Expecting.KEY;
  }

  private void select(RdbInput in) throws RdbException {
    long index = in.readLength();
    if (index < 0 || index > Integer.MAX_VALUE) {
      throw in.error("impossible database number " + Long.toUnsignedString(index));
    }
    database = target.database((int) index);
  }

  private void expectInSlot(long slot, long keys) throws RdbException {
    if (database != null && database.slotCount() > 1 && slot >= 0 && slot < database.slotCount()) {
      target.slotBegins((int) slot);
      database.expect((int) slot, keys);
    }
  }

  private Expecting importRanges(long left) {
    importRangesLeft = left;
    return left == 0 ? Expecting.OPCODE : Expecting.IMPORT_RANGE;
  }

  private static void skipLengths(RdbInput in, int count) throws RdbException {
    for (int i = 0; i < count; i++) {
      in.readLength();
    }
  }

  private Expecting key(RdbInput in) throws RdbException {
    if (!decoder.advanceOnHeap(in, name)) {
      return Expecting.KEY;
    }
    key.set(name.array(), 0, name.size(), target.slotOf(name.array(), 0, name.size()));
    return Expecting.VALUE;
  }

  private Expecting value(RdbInput in) throws RdbException {
    if (!loader.advance(in, requireNonNull(database), key, deadline)) {
      return Expecting.VALUE;
    }
    deadline = Keyspace.NO_DEADLINE;
    target.loaded(key);
    return Expecting.OPCODE;
  }

  private Expecting library(RdbInput in) throws RdbException {
    if (!decoder.advanceOnHeap(in, code)) {
      return Expecting.LIBRARY;
    }
    target.library(code.toArray());
    return Expecting.OPCODE;
  }

  private Expecting auxValue(RdbInput in) throws RdbException {
    Bytes value = auxValues.advance(in);
    if (value == null) {
      return Expecting.AUX_VALUE;
    }
    String field = new String(name.array(), 0, name.size(), UTF_8);
    if (!field.equals(Rdb.SLOT_INFO_FIELD)) {
      target.aux(field, value);
    } else if (value instanceof Slice text) {
      Matcher info =
          SLOT_INFO.matcher(new String(text.array(), text.offset(), text.length(), UTF_8));
      if (info.lookingAt()) {
        expectInSlot(Long.parseLong(info.group(1)), Long.parseLong(info.group(2)));
      }
    }
    return Expecting.OPCODE;
  }
}
