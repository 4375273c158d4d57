package io.baton.node.command.server;

import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;

import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Defragmentation;
import io.baton.node.data.Evictor;
import io.baton.node.data.MemoryBudget;
import io.baton.node.host.Host;
import io.baton.node.script.Functions;
import io.baton.node.script.ScriptCache;
import io.baton.node.script.Scripting;
import io.baton.node.stats.Stats;
import io.baton.store.Store;

/** INFO's section on memory. */
public record MemoryInfo(
    Settings settings,
    Host host,
    Stats stats,
    Dataset dataset,
    Evictor evictor,
    Defragmentation defragmentation,
    Scripting scripting) {
  void memory(InfoText text) {
    Store store = dataset.store();
    ScriptCache scripts = scripting.cache();
    Functions functions = scripting.functions();
    long residentBytes = host.process().residentBytes();
    MemoryBudget memory = dataset.memory();

    text.addBytes("used_memory", memory.usedBytes())
        .addBytes("used_memory_rss", residentBytes)
        .addBytes("used_memory_peak", Math.max(memory.usedBytes(), stats.peakMemoryBytes()))
        .add("used_memory_overhead", memory.usedBytes() - store.usedBytes())
        .add("used_memory_dataset", store.usedBytes())
        .add("used_memory_lua", scripts.engineBytes())
        .add("used_memory_scripts", scripts.bytes())
        .add("used_memory_vm_functions", functions.engineBytes())
        .add("lua_memory_limit", scripting.memory().limitBytes())
        .add("number_of_cached_scripts", scripts.size())
        .add("number_of_functions", functions.functionCount())
        .add("number_of_libraries", functions.libraries().size())
        .add("allocator_allocated", store.usedBytes())
        .add("allocator_resident", store.reservedBytes())
        .add("allocator_frag_bytes", store.fragmentedBytes())
        .add("active_defrag_running", defragmentation.isRunning() ? 1 : 0)
        .add("available_system_memory", host.process().availableBytes())
        .addBytes("maxmemory", settings.get(MAXMEMORY))
        .add("maxmemory_policy", settings.text(MAXMEMORY_POLICY))
        .addDecimal(
            "allocator_frag_ratio", (double) store.reservedBytes() / Math.max(1, store.usedBytes()))
        .addDecimal(
            "mem_fragmentation_ratio", (double) residentBytes / Math.max(1, memory.usedBytes()))
        .add("mem_evictable", evictor.evictableBytes())
        .add("mem_not_counted_for_evict", memory.notCountedForEvictionBytes())
        .add("lazyfree_pending_objects", store.hasGarbage());
    for (MemoryBudget.Kind kind : MemoryBudget.Kind.values()) {
      text.add(kind.infoField(), memory.charged(kind));
    }
  }
}
