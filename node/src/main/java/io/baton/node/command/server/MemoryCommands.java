package io.baton.node.command.server;

import static io.baton.node.command.server.MemoryInfo.ratio;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.data.MemoryBudget;
import io.baton.node.data.MemoryBudget.Kind;
import io.baton.node.host.MemoryGauge;
import io.baton.store.Store;
import java.util.LinkedHashMap;
import java.util.Map;

/** MEMORY's subcommands about the node as a whole. */
public record MemoryCommands(MemoryInfo info) {
  public void addTo(Handlers handlers) {
    handlers
        .add("memory|stats", this::stats)
        .add("memory|doctor", call -> call.reply().verbatim(MemoryDoctor.diagnosis(info)))
        .add("memory|malloc-stats", this::allocatorStats)
        .add("memory|purge", this::purge);
  }

  private void stats(Call call) {
    MemoryBudget memory = info.dataset().memory();
    Store store = info.dataset().store();
    long keys = info.dataset().bySlot().keyCount();
    long residentBytes = info.host().process().residentBytes();
    Map<String, Number> fields = new LinkedHashMap<>();
    fields.put("peak.allocated", info.peakBytes());
    fields.put("total.allocated", memory.usedBytes());
    fields.put("startup.allocated", 0);
    fields.put("replication.backlog", memory.charged(Kind.BACKLOG) - info.lagBytes());
    fields.put("clients.slaves", info.buffers().replicaBytes() + info.lagBytes());
    fields.put("clients.normal", memory.charged(Kind.CLIENTS));
    fields.put("cluster.links", info.buffers().busBytes());
    fields.put("aof.buffer", info.buffers().appendOnlyFileBytes());
    fields.put("lua.caches", info.scripting().cache().bytes());
    fields.put("functions.caches", info.functionBytes());
    fields.put("tracking.table", memory.charged(Kind.TRACKING));
    fields.put("snapshots.retained", store.retainedBytes());
    fields.put("overhead.total", memory.usedBytes() - store.usedBytes());
    fields.put("keys.count", keys);
    fields.put("keys.bytes-per-key", keys == 0 ? 0 : store.usedBytes() / keys);
    fields.put("dataset.bytes", store.usedBytes());
    fields.put("dataset.percentage", 100 * ratio(store.usedBytes(), memory.usedBytes()));
    fields.put("peak.percentage", 100 * ratio(memory.usedBytes(), info.peakBytes()));
    fields.put("allocator.allocated", store.usedBytes());
    fields.put("allocator.active", store.reservedBytes());
    fields.put("allocator.resident", store.reservedBytes());
    fields.put("allocator-fragmentation.ratio", ratio(store.reservedBytes(), store.usedBytes()));
    fields.put("allocator-fragmentation.bytes", store.fragmentedBytes());
    fields.put("allocator-rss.ratio", 1.0);
    fields.put("allocator-rss.bytes", 0);
    fields.put("rss-overhead.ratio", ratio(residentBytes, store.reservedBytes()));
    fields.put("rss-overhead.bytes", residentBytes - store.reservedBytes());
    fields.put("fragmentation", ratio(residentBytes, memory.usedBytes()));
    fields.put("fragmentation.bytes", residentBytes - memory.usedBytes());
    write(call.reply(), fields);
  }

  private static void write(Replies reply, Map<String, Number> fields) {
    reply.map(fields.size());
    fields.forEach(
        (name, value) -> {
          reply.bulk(name);
          if (value instanceof Double fraction) {
            reply.decimal(fraction);
          } else {
            reply.integer(value.longValue());
          }
        });
  }

  private void allocatorStats(Call call) {
    Store store = info.dataset().store();
    MemoryGauge process = info.host().memory();
    call.reply()
        .verbatim(
            new InfoText(info.host())
                .addBytes("store_used", store.usedBytes())
                .addBytes("store_reserved", store.reservedBytes())
                .addBytes("store_fragmented", store.fragmentedBytes())
                .addBytes("store_retained", store.retainedBytes())
                .addBytes("heap_used", process.heapUsedBytes())
                .addBytes("heap_limit", process.heapLimitBytes())
                .toString());
  }

  /** The store returns its empty slabs by itself. */
  private void purge(Call call) {
    info.dataset().memory().purge();
    call.reply().ok();
  }
}
