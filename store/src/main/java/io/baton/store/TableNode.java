package io.baton.store;

import io.baton.store.memory.Internal;

/** A part of a {@link PagedTable}'s tree, holding the keys whose hashes share a prefix. */
@Internal
public sealed interface TableNode permits Branch, Page {
  static Page pageAt(TableNode root, long hash) {
    TableNode node = root;
    while (node instanceof Branch branch) {
      node = branch.childAt(hash);
    }
    return (Page) node;
  }
}
