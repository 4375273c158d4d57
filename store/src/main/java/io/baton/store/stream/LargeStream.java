package io.baton.store.stream;

import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Movable;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import io.baton.store.tree.TreeCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream that has several nodes or has had a group. {@link StreamEntries} describes nodes. */
final class LargeStream extends LargeValue {
  private static final int MAX_REMEMBERED_BYTES = 512;

  final CountedTree entries;
  final CountedTree nodes;

  /** The records of {@link StreamGroups}. */
  final CountedTree groups;

  StreamHeader header;

  /** The last number that a group or a consumer was given. */
  long lastNumber;

  private @Nullable Slice tailNames;

  /** Remembered only while a later node exists, and otherwise zero. */
  private long firstNodeSize;

  LargeStream(Store store, StreamHeader header) {
    super(store, store.epoch());
    this.header = header;
    entries = new CountedTree(store);
    nodes = new CountedTree(store);
    groups = new CountedTree(store);
  }

  private LargeStream(
      LargeStream original,
      long origin,
      CountedTree entries,
      CountedTree nodes,
      CountedTree groups) {
    super(original.store, origin);
    this.entries = entries;
    this.nodes = nodes;
    this.groups = groups;
    header = original.header;
    lastNumber = original.lastNumber;
  }

  /** The last node's field names, which every new entry is compared with. */
  Slice tailNames() {
    if (tailNames != null) {
      return tailNames;
    }
    Slice names = StreamEntries.namesIn(new TreeCursor().open(nodes).get(nodes.size() - 1));
    tailNames = names.length() <= MAX_REMEMBERED_BYTES ? names : null;
    return names;
  }

  /** The entries in the first node, which a capped stream asks for with every new entry. */
  long firstNodeSize() {
    if (nodes.size() <= 1) {
      return entries.size();
    }
    if (firstNodeSize == 0) {
      firstNodeSize = new StreamEntries(this).startOfNode(1);
    }
    return firstNodeSize;
  }

  /** Adds an entry, after the node that it starts if it does. */
  void append(@Nullable Slice node, Slice entry) {
    if (node != null) {
      nodes.insert(nodes.size(), node);
      tailNames = null;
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
    firstNodeSize = to < firstNodeSize ? firstNodeSize - (to - from) : 0;
  }

  @Override
  protected ValueType type() {
    return ValueType.STREAM;
  }

  @Override
  protected long bytes() {
    return entries.bytes() + nodes.bytes() + groups.bytes();
  }

  @Override
  protected List<Movable> parts() {
    return List.of(entries::compact, nodes::compact, groups::compact);
  }

  @Override
  protected String encoding() {
    return "stream";
  }

  @Override
  protected LargeStream fork() {
    retireRoot(0);
    return new LargeStream(this, birth(), entries.fork(), nodes.fork(), groups.fork());
  }

  @Override
  protected LargeStream copy() {
    CountedTree[] copies = {entries, nodes, groups};
    int done = 0;
    try {
      for (; done < copies.length; done++) {
        copies[done] = copies[done].copy();
      }
    } catch (StoreFullException e) {
      while (done > 0) {
        copies[--done].free(new Budget(Integer.MAX_VALUE));
      }
      throw e;
    }
    return new LargeStream(this, store.epoch(), copies[0], copies[1], copies[2]);
  }

  @Override
  public boolean free(Budget budget) {
    boolean done = entries.free(budget) && nodes.free(budget) && groups.free(budget);
    if (done) {
      freeRoot();
    }
    return done;
  }

  @Override
  protected void freeRoot() {
    store.largeValues().unregister(this);
  }
}
