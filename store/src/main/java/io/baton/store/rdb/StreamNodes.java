package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamEntries.Fields;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A stream's node as RDB has it: a string with an ID, and a listpack of entries relative to that.
 *
 * <pre>
 * start  entries, deleted entries, number of names, names, 0
 * entry  flags, ID (2 items), values or else the number of pairs and pairs, items in the entry
 * </pre>
 */
final class StreamNodes {
  static final int ID_BYTES = 2 * Long.BYTES;

  private static final int DELETED = 1;
  private static final int SAME_NAMES = 2;

  private StreamNodes() {}

  static void putId(ByteSink out, StreamId id) {
    out.putLittleEndian(Long.reverseBytes(id.millis()), Long.BYTES);
    out.putLittleEndian(Long.reverseBytes(id.sequence()), Long.BYTES);
  }

  static StreamId readId(RdbInput in) throws RdbException {
    long millis = Long.reverseBytes(in.readLittleEndian(Long.BYTES));
    return new StreamId(millis, Long.reverseBytes(in.readLittleEndian(Long.BYTES)));
  }

  /** Reads the string that comes before a node's listpack. */
  static StreamId idIn(Slice string, RdbInput source) throws RdbException {
    if (string.length() != ID_BYTES) {
      throw source.error("a stream node's ID has " + string.length() + " bytes");
    }
    return readId(new RdbInput().reset(string.array(), string.offset(), ID_BYTES, 0));
  }

  static void write(ByteSink out, StreamEntries entries, long node, ListpackWriter items) {
    long from = entries.startOfNode(node);
    long to = entries.startOfNode(node + 1);
    StreamId base = entries.idAt(from);
    Fields shared = entries.namesOfNode(node);
    items.add(to - from).add(0).add(shared.count());
    for (int i = 0; i < shared.count(); i++) {
      items.add(shared.nextName());
    }
    items.add(0);
    for (long rank = from; rank < to; rank++) {
      StreamId id = entries.idAt(rank);
      Fields fields = entries.fieldsAt(rank);
      int start = items.count();
      items.add(fields.hasOwnNames() ? 0 : SAME_NAMES);
      items.add(id.millis() - base.millis()).add(id.sequence() - base.sequence());
      if (fields.hasOwnNames()) {
        items.add(fields.count());
      }
      for (int i = 0; i < fields.count(); i++) {
        if (fields.hasOwnNames()) {
          items.add(fields.nextName());
        }
        items.add(fields.nextValue());
      }
      items.add(items.count() - start);
    }
    Rdb.putLength(out, ID_BYTES);
    putId(out, base);
    items.flushTo(out);
  }

  /** Appends a node's entries to a stream. */
  static void load(StreamId base, ListpackReader items, StreamValue stream) throws RdbException {
    long live = items.nextInteger();
    long deleted = items.nextInteger();
    List<Slice> names = new ArrayList<>();
    for (long left = items.nextInteger(); left != 0; left--) {
      names.add(items.next());
    }
    items.check(items.nextInteger() == 0, "does not end a stream's field names");
    List<Slice> strings = new ArrayList<>();
    IntFunction<Slice> stringAt = strings::get;
    stream.beginRun();
    while (items.hasNext()) {
      long flags = items.nextInteger();
      StreamId id =
          new StreamId(base.millis() + items.nextInteger(), base.sequence() + items.nextInteger());
      readFields(items, (flags & SAME_NAMES) != 0, names, strings);
      if ((flags & DELETED) != 0) {
        deleted--;
      } else {
        items.check(id.isAfter(stream.lastId()), "has stream entries out of order");
        stream.append(id, strings.size() / 2, stringAt);
        live--;
      }
    }
    stream.endRun();
    items.check(live == 0 && deleted == 0, "miscounts its stream entries");
  }

  private static void readFields(
      ListpackReader items, boolean sameNames, List<Slice> names, List<Slice> strings)
      throws RdbException {
    long count = sameNames ? names.size() : items.nextInteger();
    items.check(count > 0, "has a stream entry without fields");
    strings.clear();
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      Slice name = sameNames ? names.get(i) : items.next();
      Slice value = items.next();
      strings.add(name);
      strings.add(value);
      bytes += name.length() + value.length();
    }
    items.check(StreamValue.fits((int) count, bytes), "has a stream entry above 512 MB");
    items.check(
        items.nextInteger() == (sameNames ? count + 3 : 2 * count + 4),
        "has a stream entry of the wrong length");
  }
}
