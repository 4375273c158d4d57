package io.baton.store.stream;

import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Memory;
import io.baton.store.memory.Movable;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import io.baton.store.tree.TreeCursor;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stream that has several nodes or has had a group. {@link StreamEntries} describes nodes. */
final class LargeStream extends LargeValue {
  private static final int ENTRIES = FIELDS;
  private static final int NODES = ENTRIES + CountedTree.BYTES;
  private static final int GROUPS = NODES + CountedTree.BYTES;
  private static final int LAST_NUMBER = GROUPS + CountedTree.BYTES;

  /** Remembered only while a later node exists, and otherwise zero. It changes under views. */
  private static final int FIRST_NODE_SIZE = LAST_NUMBER + Long.BYTES;

  /**
   * Where in its leaf the last node begins, or zero if that is not known. It changes under views.
   */
  private static final int TAIL_OFFSET = FIRST_NODE_SIZE + Long.BYTES;

  private static final int HEADER = TAIL_OFFSET + Long.BYTES;
  private static final Kind<LargeStream> KIND =
      new Kind<>(ValueType.STREAM, HEADER + StreamHeader.BYTES, LargeStream::new);

  final CountedTree entries;
  final CountedTree nodes;

  /** The records of {@link StreamGroups}. */
  final CountedTree groups;

  private @Nullable Slice tailNames;

  private LargeStream(Store store, long root) {
    super(store, root);
    entries = new CountedTree(this, ENTRIES);
    nodes = new CountedTree(this, NODES);
    groups = new CountedTree(this, GROUPS);
  }

  /** A new stream, which is freed again if filling it fails. */
  static LargeStream create(Store store, StreamHeader header, Consumer<LargeStream> fill) {
    LargeStream stream = KIND.create(store);
    stream.setHeader(header);
    return filled(stream, fill);
  }

  StreamHeader header() {
    return StreamHeader.read(root() + HEADER);
  }

  void setHeader(StreamHeader header) {
    header.write(root() + HEADER);
  }

  /** The last number that a group or a consumer was given. */
  long lastNumber() {
    return Memory.getLong(root() + LAST_NUMBER);
  }

  void setLastNumber(long number) {
    Memory.putLong(root() + LAST_NUMBER, number);
  }

  /** The last node's field names, which every new entry is compared with. */
  Slice tailNames() {
    if (tailNames == null) {
      TreeCursor cursor = new TreeCursor().open(nodes);
      Memory.putLong(root() + TAIL_OFFSET, cursor.seekLast(Memory.getLong(root() + TAIL_OFFSET)));
      tailNames = StreamEntries.namesIn(cursor.get(nodes.size() - 1));
    }
    return tailNames;
  }

  /** The entries in the first node, which a capped stream asks for with every new entry. */
  long firstNodeSize() {
    if (nodes.size() <= 1) {
      return entries.size();
    }
    if (Memory.getLong(root() + FIRST_NODE_SIZE) == 0) {
      Memory.putLong(root() + FIRST_NODE_SIZE, new StreamEntries(this).startOfNode(1));
    }
    return Memory.getLong(root() + FIRST_NODE_SIZE);
  }

  /** Adds an entry, after the node that it starts if it does. */
  void append(@Nullable Slice node, Slice entry) {
    if (node != null) {
      nodes.insert(nodes.size(), node);
      forgetTail();
    }
    try {
      entries.insert(entries.size(), entry);
    } catch (StoreFullException e) {
      nodes.remove(node == null ? nodes.size() : nodes.size() - 1, nodes.size());
      throw e;
    }
  }

  /** Removes a range of entries together with a range of nodes. */
  void remove(long from, long to, long fromNode, long toNode) {
    nodes.prepareRemoval(fromNode, toNode);
    entries.remove(from, to);
    nodes.remove(fromNode, toNode);
    if (fromNode < toNode) {
      forgetTail();
    }
    long first = Memory.getLong(root() + FIRST_NODE_SIZE);
    Memory.putLong(root() + FIRST_NODE_SIZE, to < first ? first - (to - from) : 0);
  }

  private void forgetTail() {
    tailNames = null;
    Memory.putLong(root() + TAIL_OFFSET, 0);
  }

  @Override
  protected Kind<?> kind() {
    return KIND;
  }

  @Override
  protected long contentBytes() {
    return entries.bytes() + nodes.bytes() + groups.bytes();
  }

  @Override
  protected List<Movable> parts() {
    return List.of(entries::compact, nodes::compact, groups::compact);
  }

  @Override
  protected long elementCount() {
    return entries.size();
  }

  @Override
  protected String encoding() {
    return "stream";
  }

  @Override
  protected LargeStream copy() {
    return create(
        store,
        header(),
        copy -> {
          copy.setLastNumber(lastNumber());
          copy.entries.copyFrom(entries);
          copy.nodes.copyFrom(nodes);
          copy.groups.copyFrom(groups);
        });
  }

  @Override
  protected boolean freeContent(Budget budget) {
    return entries.free(budget) && nodes.free(budget) && groups.free(budget);
  }
}
