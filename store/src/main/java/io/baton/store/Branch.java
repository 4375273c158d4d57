package io.baton.store;

import java.util.Arrays;

/**
 * An inner node, which chooses a child by up to eight more bits of the hash. As in extendible
 * hashing, a page that needs fewer bits than its neighbours fills several places.
 */
final class Branch implements TableNode {
  private static final int MAX_BITS = 8;

  private final long birth;
  private final int depth;
  private int bits;
  private TableNode[] children;

  private Branch(long birth, int depth, TableNode[] children) {
    this.birth = birth;
    this.depth = depth;
    this.bits = Integer.numberOfTrailingZeros(children.length);
    this.children = children;
  }

  /**
   * Makes a page the holder of its range of hashes, whatever held them before. This one step
   * replaces, splits and merges pages. Branches that a view sees are copied on the way down.
   *
   * @return what takes the place of {@code node}, which lies at {@code depth}
   */
  static TableNode install(TableNode node, int depth, Page page, Pins pins) {
    if (page.depth() == depth) {
      return page;
    }
    Branch branch =
        switch (node) {
          case Page only -> new Branch(page.birth(), depth, new TableNode[] {only, only});
          case Branch old ->
              pins.sees(old.birth) ? new Branch(page.birth(), depth, old.children.clone()) : old;
        };
    int pageBits = page.depth() - depth;
    branch.widenTo(Math.min(pageBits, MAX_BITS));
    TableNode[] children = branch.children;
    int first = branch.indexOf(page.start());
    if (pageBits > MAX_BITS) {
      children[first] = install(children[first], depth + MAX_BITS, page, pins);
    } else {
      Arrays.fill(children, first, first + (1 << (branch.bits - pageBits)), page);
    }
    return branch;
  }

  TableNode childAt(long hash) {
    return children[indexOf(hash)];
  }

  private int indexOf(long hash) {
    return (int) (hash << depth >>> (Long.SIZE - bits));
  }

  private void widenTo(int wantedBits) {
    if (wantedBits > bits) {
      TableNode[] wider = new TableNode[1 << wantedBits];
      for (int i = 0; i < wider.length; i++) {
        wider[i] = children[i >> (wantedBits - bits)];
      }
      children = wider;
      bits = wantedBits;
    }
  }
}
