package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import java.util.Arrays;

/**
 * The keys of a table that are not in its array: a scatter table whose chains run through its own
 * nodes, with Brent's variation. It never grows; its table replaces it when it is full.
 *
 * <p>A key keeps its node when its value becomes nil, so a traversal may clear what it visits.
 */
final class HashPart {
  static final int ABSENT = -1;

  /** Has no node, and so never changes. */
  static final HashPart EMPTY = new HashPart(0);

  final Value[] keys;
  final Value[] values;
  private final int[] links;

  /** No node at or above this one is unused. */
  private int unusedBelow;

  /** Takes a power of two, or zero. */
  HashPart(int nodes) {
    keys = Table.nils(nodes);
    values = Table.nils(nodes);
    links = new int[nodes];
    Arrays.fill(links, ABSENT);
    unusedBelow = nodes;
  }

  int size() {
    return keys.length;
  }

  int find(Value key) {
    int node = size() == 0 || key.isNil() ? ABSENT : homeOf(key);
    if (key instanceof Str name) {
      // Most keys are strings, and this way the comparison is not a virtual call.
      while (node != ABSENT && !name.sameAs(keys[node])) {
        node = links[node];
      }
      return node;
    }
    while (node != ABSENT && !key.sameAs(keys[node])) {
      node = links[node];
    }
    return node;
  }

  /** Whether every node holds a value under a string. */
  boolean hasOnlyStringKeys() {
    for (int node = 0; node < size(); node++) {
      if (!(keys[node] instanceof Str) || values[node].isNil()) {
        return false;
      }
    }
    return true;
  }

  Value get(Value key) {
    int node = find(key);
    return node == ABSENT ? NIL : values[node];
  }

  /** Stores a value, unless the key is new and no node is left for it. */
  boolean put(Value key, Value value) {
    int node = find(key);
    if (node == ABSENT && size() > 0) {
      node = makeRoom(homeOf(key));
    }
    if (node == ABSENT) {
      return false;
    }
    keys[node] = key;
    values[node] = value;
    return true;
  }

  private int homeOf(Value key) {
    return key instanceof Str name ? name.home(size()) : key.home(size());
  }

  private int makeRoom(int home) {
    if (values[home].isNil()) {
      return home;
    }
    int spare = takeUnused();
    if (spare == ABSENT) {
      return ABSENT;
    }
    int previous = homeOf(keys[home]);
    if (previous == home) {
      links[spare] = links[home];
      links[home] = spare;
      return spare;
    }
    // The occupant is a guest from another chain, so it is the one to move.
    while (links[previous] != home) {
      previous = links[previous];
    }
    links[previous] = spare;
    keys[spare] = keys[home];
    values[spare] = values[home];
    links[spare] = links[home];
    links[home] = ABSENT;
    return home;
  }

  private int takeUnused() {
    while (unusedBelow > 0) {
      if (keys[--unusedBelow].isNil()) {
        return unusedBelow;
      }
    }
    return ABSENT;
  }
}
