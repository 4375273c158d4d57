package io.baton.store;

/** A part of a {@link PagedTable}'s tree, holding the keys whose hashes share a prefix. */
sealed interface Node permits Branch, Page {
  static Page pageAt(Node root, long hash) {
    Node node = root;
    while (node instanceof Branch branch) {
      node = branch.childAt(hash);
    }
    return (Page) node;
  }
}
