package io.baton.cluster.membership;

import io.baton.cluster.model.OpenSlot;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** This shard's open slots. They are in the cluster file, but the bus does not carry them. */
public final class OpenSlots {
  private final SortedMap<Integer, OpenSlot> bySlot = new TreeMap<>();
  private final Runnable onChange;

  OpenSlots(Runnable onChange) {
    this.onChange = onChange;
  }

  public @Nullable OpenSlot get(int slot) {
    return bySlot.isEmpty() ? null : bySlot.get(slot);
  }

  public boolean isImporting(int slot) {
    OpenSlot open = get(slot);
    return open != null && open.isImporting();
  }

  public List<OpenSlot> all() {
    return List.copyOf(bySlot.values());
  }

  public void open(OpenSlot open) {
    bySlot.put(open.slot(), open);
    onChange.run();
  }

  public void close(int slot) {
    if (bySlot.remove(slot) != null) {
      onChange.run();
    }
  }

  public void replaceWith(Collection<OpenSlot> slots) {
    bySlot.clear();
    slots.forEach(this::open);
    onChange.run();
  }
}
