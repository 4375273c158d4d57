package io.baton.node.data;

import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node's databases by slot: a slot has keys of every sharded one, and of a few whole ones. */
public final class SlotDatabases {
  private final List<Database> all;
  private final List<Database> sharded;
  private final Map<Integer, List<Database>> withWhole = new HashMap<>();
  private final BitSet slotsWithWhole = new BitSet();

  SlotDatabases(List<Database> all) {
    this.all = all;
    this.sharded = all.stream().filter(database -> !database.isWhole()).toList();
    for (Database whole : all.subList(sharded.size(), all.size())) {
      withWhole.computeIfAbsent(whole.slot(), _ -> new ArrayList<>(sharded)).add(whole);
      slotsWithWhole.set(whole.slot());
    }
  }

  /** Those that can have keys in a slot, in their order. */
  public List<Database> in(int slot) {
    return slotsWithWhole.get(slot) ? withWhole.getOrDefault(slot, sharded) : sharded;
  }

  public List<Database> in(SlotSet slots) {
    return all.stream().filter(each -> !each.isWhole() || slots.contains(each.slot())).toList();
  }

  public long keyCount() {
    return all.stream().mapToLong(database -> database.keyspace().size()).sum();
  }

  public long keyCount(int slot) {
    List<Database> databases = in(slot);
    long sum = 0;
    for (int i = 0; i < databases.size(); i++) {
      sum += databases.get(i).keyspace().size(slot);
    }
    return sum;
  }

  public long bytes(int slot) {
    List<Database> databases = in(slot);
    long sum = 0;
    for (int i = 0; i < databases.size(); i++) {
      sum += databases.get(i).keyspace().bytes(slot);
    }
    return sum;
  }
}
