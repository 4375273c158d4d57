package io.baton.node.command.server;

import static io.baton.node.config.Directives.AVAILABILITY_ZONE;
import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;
import static io.baton.node.config.Directives.PORT;

import io.baton.node.Node;
import io.baton.node.host.ProcessFacts;
import io.baton.node.script.Functions;
import io.baton.node.script.ScriptCache;
import io.baton.protocol.Version;
import io.baton.runtime.Clock;
import io.baton.store.Store;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;

/** INFO's sections on the process: what it is, and what it uses. */
final class ProcessInfo {
  private static final int MICROS_DIGITS = 6;

  private final Node node;
  private final Clock clock;
  private final long startedMillis;

  ProcessInfo(Node node) {
    this.node = node;
    this.clock = node.environment().clock();
    this.startedMillis = clock.millis();
  }

  void server(InfoText text) {
    ProcessFacts process = process();
    String mode = node.isClustered() ? "cluster" : "standalone";
    Duration uptime = Duration.ofMillis(clock.millis() - startedMillis);
    text.add("redis_version", Version.REDIS)
        .add("server_name", "baton")
        .add("baton_version", Version.BATON)
        .add("server_mode", mode)
        .add("redis_mode", mode)
        .add("os", process.os())
        .add("arch_bits", Long.SIZE)
        .add("process_id", process.pid())
        .add("run_id", node.runId())
        .add(
            "tcp_port",
            node.settings().get(PORT) == 0 ? node.settings().peerPort() : node.settings().get(PORT))
        .add("server_time_usec", clock.wallMillis() * 1000)
        .add("uptime_in_seconds", uptime.toSeconds())
        .add("uptime_in_days", uptime.toDays())
        .add("config_file", Objects.toString(node.settings().file(), ""))
        .add("availability_zone", node.settings().get(AVAILABILITY_ZONE));
  }

  void memory(InfoText text) {
    Store store = node.dataset().store();
    ScriptCache scripts = node.scripting().cache();
    Functions functions = node.scripting().functions();
    long residentBytes = process().residentBytes();
    long clientBytes =
        node.connections().all().stream()
            .filter(client -> client.stream() == null)
            .mapToLong(client -> client.inputBytes() + client.output().unsentBytes())
            .sum();
    text.addBytes("used_memory", store.usedBytes())
        .addBytes("used_memory_rss", residentBytes)
        .addBytes("used_memory_peak", Math.max(store.usedBytes(), node.stats().peakMemoryBytes()))
        .add("used_memory_lua", scripts.engineBytes())
        .add("used_memory_scripts", scripts.bytes())
        .add("used_memory_vm_functions", functions.engineBytes())
        .add("number_of_cached_scripts", scripts.size())
        .add("number_of_functions", functions.functionCount())
        .add("number_of_libraries", functions.libraries().size())
        .add("allocator_allocated", store.usedBytes())
        .add("allocator_resident", store.reservedBytes())
        .add("allocator_frag_bytes", store.fragmentedBytes())
        .add("active_defrag_running", node.defragmentation().isRunning() ? 1 : 0)
        .add("available_system_memory", process().availableBytes())
        .addBytes("maxmemory", node.settings().get(MAXMEMORY))
        .add("maxmemory_policy", node.settings().text(MAXMEMORY_POLICY))
        .addDecimal(
            "allocator_frag_ratio", (double) store.reservedBytes() / Math.max(1, store.usedBytes()))
        .addDecimal(
            "mem_fragmentation_ratio", (double) residentBytes / Math.max(1, store.usedBytes()))
        .add("mem_not_counted_for_evict", store.retainedBytes())
        .add("mem_replication_backlog", node.replication().backlogBytes())
        .add("mem_clients_normal", clientBytes)
        .add("lazyfree_pending_objects", store.hasGarbage());
  }

  void cpu(InfoText text) {
    ProcessFacts process = process();
    text.add("used_cpu_sys", seconds(process.systemCpuMicros()))
        .add("used_cpu_user", seconds(process.userCpuMicros()));
  }

  private ProcessFacts process() {
    return node.environment().host().process();
  }

  private static String seconds(long micros) {
    return BigDecimal.valueOf(micros, MICROS_DIGITS).toPlainString();
  }
}
