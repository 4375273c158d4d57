package io.baton.store.stream;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.Threshold;
import io.baton.store.ValueType;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Item;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A key's stream, opened for reading or for writing as {@link OpenValue} describes. A write that
 * throws {@link StoreFullException} has changed nothing. Unlike other collections, a stream without
 * entries keeps its key.
 *
 * <p>It is packed while it has no more than one node and has had no group. Its items are then the
 * {@link StreamHeader}, the node and the entries.
 */
public final class StreamValue implements AutoCloseable {
  /** The most that an entry's names and values may come to, with 9 bytes added for each. */
  private static final int MAX_ENTRY_BYTES = Keyspace.MAX_STRING_BYTES - 64;

  /** Whatever the thresholds say, since a node is saved and moved in one step. */
  private static final int MAX_NODE_BYTES = 256 << 10;

  private static final int MAX_PACKED_ENTRIES = 128;
  private static final int MAX_PACKED_BYTES = 8192;
  private static final int ITEMS_BEFORE_ENTRIES = 2;

  /** The item that a packed stream's header is written into. */
  private static final Slice BLANK_HEADER = Slice.of(new byte[StreamHeader.BYTES]);

  private final OpenValue<LargeStream> value;
  private final Packed packed;
  private StreamHeader header;
  private @Nullable StreamEntries entries;
  private @Nullable StreamGroups groups;

  /** Appended entries that are not in the tree yet. Null outside a run. */
  private @Nullable PackedItems run;

  private StreamValue(OpenValue<LargeStream> value) {
    this.value = value;
    packed = value.packed();
    LargeStream large = value.large();
    if (large != null) {
      header = large.header();
    } else if (value.exists()) {
      header = StreamHeader.read(packedHeader());
    } else {
      header = StreamHeader.NEW;
    }
  }

  public static StreamValue of(Entry entry) {
    return new StreamValue(OpenValue.read(entry, ValueType.STREAM, LargeStream.class));
  }

  /** An absent key is a new stream, which any write creates. The caller must close it. */
  public static StreamValue edit(Keyspace keyspace, Key key) {
    return new StreamValue(OpenValue.write(keyspace, key, ValueType.STREAM, LargeStream.class));
  }

  /** Whether an entry may have so many fields, whose names and values come to so many bytes. */
  public static boolean fits(int fieldCount, long bytes) {
    return bytes + 2L * RecordWriter.MAX_NUMBER_BYTES * fieldCount <= MAX_ENTRY_BYTES;
  }

  public long size() {
    LargeStream large = value.large();
    return large != null
        ? large.entries.size()
        : Math.max(packed.count() - ITEMS_BEFORE_ENTRIES, 0);
  }

  /** No entry is above this ID, and new ones must be. */
  public StreamId lastId() {
    return header.lastId();
  }

  /** The ID of the first entry, or zero if there is none. */
  public StreamId firstId() {
    return size() == 0 ? StreamId.ZERO : entries().idAt(0);
  }

  /** The greatest ID that {@link #delete} has removed. */
  public StreamId maxDeletedId() {
    return header.maxDeletedId();
  }

  /** How many entries there have ever been. */
  public long entriesAdded() {
    return header.entriesAdded();
  }

  public StreamEntries entries() {
    if (entries == null) {
      LargeStream large = value.large();
      entries =
          large != null
              ? new StreamEntries(large)
              : new StreamEntries(value.address() + nodeAt(), (int) size(), header.baseMillis());
    }
    return entries;
  }

  public StreamGroups groups() {
    if (groups == null) {
      groups = new StreamGroups(new SortedRecords(this));
    }
    return groups;
  }

  /**
   * Adds an entry that {@link #fits}, whose ID is above {@link #lastId}.
   *
   * @param strings gives the first name at 0, its value at 1, and so on
   */
  public void append(StreamId id, int fieldCount, IntFunction<Slice> strings) {
    if (!id.isAfter(lastId()) || fieldCount < 1) {
      throw new IllegalArgumentException("the entry " + id + " is empty or out of order");
    }
    long base = size() == 0 ? id.millis() : header.baseMillis();
    RecordWriter entry = value.store().recordWriter().clear();
    int namesAt = StreamEntries.writeHead(entry, id, base);
    StreamEntries.writeHalf(entry.number(fieldCount), 0, fieldCount, strings);
    Slice node = null;
    if (!tailHasRoom(fieldCount, strings)) {
      node = id.appendTo(new RecordWriter()).raw(entry.bytesFrom(namesAt)).bytes();
    }
    if (node != null || tailNames().compareBytes(entry.bytesFrom(namesAt)) == 0) {
      entry.truncate(namesAt - 1);
    }
    StreamEntries.writeHalf(entry, 1, fieldCount, strings);

    int tailEntries = 1 + (node == null ? header.tailEntries() : 0);
    int tailBytes = entry.size() + (node == null ? header.tailBytes() : node.length());
    if (!tryAppendPacked(node, entry.bytes())) {
      appendLarge(node, entry.bytes());
    }
    save(new StreamHeader(id, maxDeletedId(), entriesAdded() + 1, base, tailEntries, tailBytes));
  }

  /**
   * Until {@link #endRun}, only {@link #append} may be called, and entries reach the tree several
   * at a time. If memory runs out meanwhile, the stream is fit only to be deleted.
   */
  @Internal
  public void beginRun() {
    run = new PackedItems();
  }

  @Internal
  public void endRun() {
    flushRun();
    run = null;
  }

  /** Returns whether there was such an entry. */
  public boolean delete(StreamId id) {
    StreamEntries all = entries();
    long rank = all.rankOf(id);
    if (rank < 0) {
      return false;
    }
    long node = all.nodeAt(rank);
    boolean alone = (rank == 0 || all.nodeAt(rank - 1) < node) && all.nodeAt(rank + 1) > node;
    remove(rank, rank + 1, node, alone ? node + 1 : node);
    setCounters(lastId(), maxDeletedId().max(id), entriesAdded());
    return true;
  }

  /** Removes the oldest entries, in time that does not depend on how many they are. */
  public void trim(long count) {
    if (Objects.checkIndex(count, size() + 1) > 0) {
      remove(0, count, 0, nodeOf(count));
    }
  }

  /** How many of so many oldest entries make up whole nodes. */
  public long inWholeNodes(long count) {
    long node = nodeOf(count);
    return node == 0 ? 0 : entries().startOfNode(node);
  }

  /** No entry may be above the last ID. */
  public void setCounters(StreamId lastId, StreamId maxDeletedId, long entriesAdded) {
    save(header.withCounters(lastId, maxDeletedId, entriesAdded));
  }

  @Override
  public void close() {
    value.close(false);
  }

  @Nullable LargeStream large() {
    return value.large();
  }

  /** Makes a change that needs the large form, which a packed stream takes on if that succeeds. */
  void changeLarge(Consumer<LargeStream> change) {
    if (value.large() != null) {
      change.accept(value.largeToChange());
      return;
    }
    Consumer<LargeStream> takePacked =
        large -> {
          Item item = new Item();
          for (int at = nodeAt(); at < packed.end(); at = packed.next(at)) {
            CountedTree tree = large.nodes.size() == 0 ? large.nodes : large.entries;
            tree.insert(tree.size(), packed.read(at, item));
          }
        };
    value.promote(LargeStream.create(value.store(), header, takePacked.andThen(change)));

    entries = null;
  }

  private long nodeOf(long rank) {
    LargeStream large = value.large();
    return rank < (large == null ? size() : large.firstNodeSize()) ? 0 : entries().nodeAt(rank);
  }

  private boolean tailHasRoom(int fieldCount, IntFunction<Slice> strings) {
    long bytes = header.tailBytes();
    for (int i = 0; i < 2 * fieldCount; i++) {
      bytes += strings.apply(i).length();
    }
    long maxEntries = value.store().threshold(Threshold.STREAM_NODE_ENTRIES);
    long maxBytes = value.store().threshold(Threshold.STREAM_NODE_BYTES);
    return header.tailEntries() > 0
        && (maxEntries == 0 || header.tailEntries() < maxEntries)
        && (maxBytes == 0 || bytes < maxBytes)
        && bytes < MAX_NODE_BYTES;
  }

  private Slice tailNames() {
    LargeStream large = value.large();
    return large != null
        ? large.tailNames()
        : StreamEntries.namesIn(packed.read(nodeAt(), new Item()));
  }

  private boolean tryAppendPacked(@Nullable Slice node, Slice entry) {
    if (value.large() != null
        || (node != null && size() > 0)
        || size() == MAX_PACKED_ENTRIES
        || packed.end() + entry.length() + (node == null ? 0 : node.length()) > MAX_PACKED_BYTES) {
      return false;
    }
    PackedItems items = packed.items();
    if (!value.exists()) {
      items.add(BLANK_HEADER);
    }
    packed.insert(packed.end(), (node == null ? items : items.add(node)).add(entry));
    return true;
  }

  private void appendLarge(@Nullable Slice node, Slice entry) {
    if (run != null
        && node == null
        && value.large() != null
        && entry.length() <= CountedTree.MAX_RUN_ITEM_BYTES) {
      if (run.add(entry).count() == CountedTree.MAX_RUN_ITEMS) {
        flushRun();
      }
    } else {
      flushRun();
      changeLarge(large -> large.append(node, entry));
    }
  }

  private void flushRun() {
    if (run != null && run.count() > 0) {
      value.largeToChange().entries.append(run);
      run.clear();
    }
  }

  private void remove(long from, long to, long fromNode, long toNode) {
    boolean takesTail = fromNode < toNode && toNode == entries().nodeCount();
    entries = null;
    if (value.large() != null) {
      value.largeToChange().remove(from, to, fromNode, toNode);
    } else if (takesTail) {
      packed.remove(nodeAt(), packed.count() - 1);
    } else {
      packed.remove(packed.skip(nodeAt(), 1 + (int) from), (int) (to - from));
    }
    if (takesTail) {
      save(header.withoutTail());
    }
  }

  private void save(StreamHeader changed) {
    entries = null;
    if (value.large() != null) {
      value.largeToChange().setHeader(changed);
    } else {
      packed.replace(Packed.FIRST, value.exists() ? 1 : 0, packed.items().add(BLANK_HEADER));
      changed.write(packedHeader());
    }
    header = changed;
  }

  private long packedHeader() {
    return value.address() + nodeAt() - StreamHeader.BYTES;
  }

  /** The position of a packed stream's node, or its end if it has none. */
  private int nodeAt() {
    return value.exists() ? packed.next(Packed.FIRST) : Packed.FIRST;
  }
}
