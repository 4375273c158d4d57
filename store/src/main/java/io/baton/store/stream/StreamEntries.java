package io.baton.store.stream;

import static io.baton.store.bytes.RecordWriter.MARK;
import static io.baton.store.bytes.RecordWriter.MAX_NUMBER_BYTES;

import io.baton.store.Packed;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.tree.TreeCursor;
import java.util.function.IntFunction;

/**
 * Reads a stream's entries by rank. It is valid until they change.
 *
 * <p>Entries are grouped in <em>nodes</em>. A node is a record apart from its entries: the ID with
 * which it began, and that entry's field names, which the later ones need not repeat. It has the
 * entries up to the next node's ID, and always at least one.
 *
 * <pre>
 * node   ID, names
 * entry  ID less the stream's base, [mark, names if they are not the node's], values
 * names  their number, strings
 * </pre>
 */
public final class StreamEntries {
  private static final int ID_BYTES = 2 * MAX_NUMBER_BYTES;

  private final TreeCursor entries = new TreeCursor();
  private final TreeCursor nodes = new TreeCursor();
  private final RecordReader ids = new RecordReader();
  private final Fields fields = new Fields();
  private final long size;
  private final long nodeCount;
  private final long baseMillis;

  // The names of the node last used, and the IDs that it covers.
  private Slice nodeNames = new Slice();
  private StreamId nodeFirst = StreamId.MAX;
  private StreamId nodeLast = StreamId.ZERO;

  /** The names and values of one entry, in order. Each is valid until the next of its kind. */
  public static final class Fields {
    private final RecordReader names = new RecordReader();
    private final RecordReader values = new RecordReader();
    private int count;
    private boolean hasOwnNames;

    private Fields() {}

    public int count() {
      return count;
    }

    /** Whether its names differ from those of its node. */
    public boolean hasOwnNames() {
      return hasOwnNames;
    }

    public ArrayBytes nextName() {
      return names.string();
    }

    public ArrayBytes nextValue() {
      return values.string();
    }

    private Fields withNames(Slice encoded) {
      count = (int) names.open(encoded).number();
      return this;
    }
  }

  StreamEntries(LargeStream large) {
    entries.open(large.entries);
    nodes.open(large.nodes);
    size = large.entries.size();
    nodeCount = large.nodes.size();
    baseMillis = large.header().baseMillis();
  }

  /** Opens packed items: a node and so many entries, or nothing at all. */
  StreamEntries(long address, int size, long baseMillis) {
    this.size = size;
    this.baseMillis = baseMillis;
    nodeCount = Math.min(size, 1);
    nodes.open(address, (int) nodeCount);
    entries.open(size == 0 ? address : address + Packed.sizeAt(address), size);
  }

  public long size() {
    return size;
  }

  public StreamId idAt(long rank) {
    return idIn(entries.get(rank));
  }

  /** The number of entries below an ID, which is its rank if it is present. */
  public long countBefore(StreamId id) {
    return entries.search(entry -> id.isAfter(idIn(entry)));
  }

  public long countUpTo(StreamId id) {
    return entries.search(entry -> !idIn(entry).isAfter(id));
  }

  /** Returns -1 if there is no such entry. */
  public long rankOf(StreamId id) {
    long rank = countBefore(id);
    return rank < size && idAt(rank).equals(id) ? rank : -1;
  }

  /** The result is valid until the next call of any method. */
  public Fields fieldsAt(long rank) {
    RecordReader values = fields.values.open(entries.get(rank));
    StreamId id = readId(values);
    fields.hasOwnNames = values.takeMark();
    if (fields.hasOwnNames) {
      fields.withNames(values.rest());
      for (long i = values.number(); i > 0; i--) {
        values.string();
      }
      return fields;
    }
    if (nodeFirst.isAfter(id) || id.isAfter(nodeLast)) {
      enterNode(nodeOf(id));
    }
    return fields.withNames(nodeNames);
  }

  public long nodeCount() {
    return nodeCount;
  }

  /** The rank of a node's first entry. After the last node comes the size. */
  public long startOfNode(long node) {
    return node == 0 ? 0 : node == nodeCount ? size : countBefore(nodeId(node));
  }

  /** The node that has the entry at this rank. For the size, it is the number of nodes. */
  public long nodeAt(long rank) {
    return rank == size ? nodeCount : nodeOf(idAt(rank));
  }

  /** Fields that have a node's names and no values. */
  public Fields namesOfNode(long node) {
    enterNode(node);
    return fields.withNames(nodeNames);
  }

  /** Writes an entry up to its names, and returns where they start. */
  static int writeHead(RecordWriter out, StreamId id, long baseMillis) {
    return out.number(id.millis() - baseMillis).number(id.sequence()).number(MARK).size();
  }

  /** Writes every other string, which makes either the names or the values. */
  static void writeHalf(RecordWriter out, int first, int count, IntFunction<Slice> strings) {
    for (int i = 0; i < count; i++) {
      out.string(strings.apply(first + 2 * i));
    }
  }

  /** A copy of the names in a node's record. */
  static Slice namesIn(Bytes node) {
    RecordReader reader = new RecordReader().open(node);
    reader.id();
    return Slice.of(reader.rest().toArray());
  }

  private long nodeOf(StreamId id) {
    return nodes.search(node -> !ids.openStart(node, ID_BYTES).id().isAfter(id)) - 1;
  }

  private void enterNode(long node) {
    nodeFirst = nodeId(node);
    nodeNames = namesIn(nodes.get(node));
    nodeLast = node + 1 == nodeCount ? StreamId.MAX : nodeId(node + 1).previous();
  }

  private StreamId nodeId(long node) {
    return ids.openStart(nodes.get(node), ID_BYTES).id();
  }

  private StreamId idIn(Bytes entry) {
    return readId(ids.openStart(entry, ID_BYTES));
  }

  private StreamId readId(RecordReader entry) {
    return new StreamId(baseMillis + entry.number(), entry.number());
  }
}
