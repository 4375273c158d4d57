package io.baton.node.script;

import static io.baton.node.config.Directives.LUA_MEMORY_LIMIT;

import io.baton.node.config.Settings;
import io.baton.node.data.MemoryBudget;
import io.baton.node.host.MemoryGauge;

/** How much of the heap scripts may have. */
public final class ScriptMemory {
  /** A script may hold a copy of its values for a moment, and the collector needs room to work. */
  private static final int MAX_HEAP_PERCENT = 25;

  private final Settings settings;
  private final MemoryGauge gauge;
  private final MemoryBudget budget;
  private final long maxBytes;

  public ScriptMemory(Settings settings, MemoryGauge gauge, MemoryBudget budget) {
    this.settings = settings;
    this.gauge = gauge;
    this.budget = budget;
    this.maxBytes = gauge.heapLimitBytes() * MAX_HEAP_PERCENT / 100;
  }

  /** lua-memory-limit, or less if the heap is too small for that. */
  public long limitBytes() {
    return Math.min(settings.get(LUA_MEMORY_LIMIT), maxBytes);
  }

  /** Frees what a script that took too much has left, before the next one adds to it. */
  public void collectGarbage() {
    gauge.collectGarbage();
  }

  /** Whether the process has room for so many more bytes on its heap. */
  boolean hasRoom(long bytes) {
    return budget.fitsOnHeap(bytes);
  }
}
