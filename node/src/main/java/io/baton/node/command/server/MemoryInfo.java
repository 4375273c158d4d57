package io.baton.node.command.server;

import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;
import static io.baton.node.config.Directives.REPL_BACKLOG_SIZE;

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
    Scripting scripting,
    Buffers buffers) {
  void memory(InfoText text) {
    Store store = dataset.store();
    ScriptCache scripts = scripting.cache();
    Functions functions = scripting.functions();
    long residentBytes = text.process().residentBytes();
    MemoryBudget memory = dataset.memory();

    text.addBytes("used_memory", memory.usedBytes())
        .addBytes("used_memory_rss", residentBytes)
        .addBytes("used_memory_peak", peakBytes())
        .addPercent("used_memory_peak_perc", 100 * ratio(memory.usedBytes(), peakBytes()))
        .add("used_memory_overhead", memory.usedBytes() - store.usedBytes())
        .add("used_memory_dataset", store.usedBytes())
        .addPercent("used_memory_dataset_perc", 100 * ratio(store.usedBytes(), memory.usedBytes()))
        .addBytes("total_system_memory", dataset.memory().containerBytes())
        .add("used_memory_lua", scripts.engineBytes())
        .add("used_memory_vm_eval", scripts.engineBytes())
        .add("used_memory_vm_total", scripts.engineBytes() + functions.engineBytes())
        .add("used_memory_scripts_eval", scripts.bytes())
        .add("used_memory_functions", functionBytes())
        .add("used_memory_scripts", scripts.bytes())
        .add("used_memory_vm_functions", functions.engineBytes())
        .add("lua_memory_limit", scripting.memory().limitBytes())
        .add("number_of_cached_scripts", scripts.size())
        .add("number_of_functions", functions.functionCount())
        .add("number_of_libraries", functions.libraries().size())
        .add("allocator_allocated", store.usedBytes())
        .add("allocator_active", store.reservedBytes())
        .add("allocator_resident", store.reservedBytes())
        .add("allocator_frag_bytes", store.fragmentedBytes())
        .add("active_defrag_running", defragmentation.isRunning() ? 1 : 0)
        .add("available_system_memory", text.process().availableBytes())
        .addBytes("maxmemory", settings.get(MAXMEMORY))
        .add("maxmemory_policy", settings.text(MAXMEMORY_POLICY))
        .addDecimal("allocator_frag_ratio", ratio(store.reservedBytes(), store.usedBytes()))
        .addDecimal("allocator_rss_ratio", 1)
        .addDecimal("rss_overhead_ratio", ratio(residentBytes, store.reservedBytes()))
        .add("rss_overhead_bytes", residentBytes - store.reservedBytes())
        .addDecimal("mem_fragmentation_ratio", ratio(residentBytes, memory.usedBytes()))
        .add("mem_fragmentation_bytes", residentBytes - memory.usedBytes())
        .add("mem_total_replication_buffers", memory.charged(MemoryBudget.Kind.BACKLOG))
        .add("mem_clients_slaves", buffers.replicaBytes() + lagBytes())
        .add("mem_cluster_links", buffers.busBytes())
        .add("mem_aof_buffer", buffers.appendOnlyFileBytes())
        .add("mem_evictable", evictor.evictableBytes())
        .add("mem_not_counted_for_evict", memory.notCountedForEvictionBytes())
        .add("lazyfree_pending_objects", store.hasGarbage())
        .add("lazyfreed_objects", store.reclaimedObjects())
        .addZeros(
            "used_memory_startup",
            "allocator_muzzy",
            "allocator_rss_bytes",
            "mem_replicas_repl_buffer",
            "mem_overhead_db_hashtable_rehashing");
    for (MemoryBudget.Kind kind : MemoryBudget.Kind.values()) {
      text.add(kind.infoField(), memory.charged(kind));
    }
  }

  long peakBytes() {
    return Math.max(dataset.memory().usedBytes(), stats.peakMemoryBytes());
  }

  /** The part of the backlog that is kept only for replicas that lag. */
  long lagBytes() {
    return buffers.hasReplicas()
        ? Math.max(
            0,
            dataset.memory().charged(MemoryBudget.Kind.BACKLOG) - settings.get(REPL_BACKLOG_SIZE))
        : 0;
  }

  /** The code of the libraries. */
  long functionBytes() {
    return scripting.functions().codes().stream().mapToLong(code -> code.length).sum();
  }

  static double ratio(long bytes, long otherBytes) {
    return (double) bytes / Math.max(1, otherBytes);
  }
}
