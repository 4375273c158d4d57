package io.baton.node.config;

import static io.baton.node.config.Directive.Access.IMMUTABLE;
import static io.baton.node.config.Directive.Access.MUTABLE;
import static io.baton.node.config.Directive.Access.PROTECTED;
import static io.baton.node.config.Syntax.bytes;
import static io.baton.node.config.Syntax.count;
import static io.baton.node.config.Syntax.integer;
import static io.baton.node.config.Syntax.millis;
import static io.baton.node.config.Syntax.oneOf;
import static io.baton.node.config.Syntax.yesOrNo;
import static io.baton.node.config.Syntaxes.MAX_PORT;

import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Endpoint;
import io.baton.store.Threshold;
import io.baton.store.stream.IdempotentIds;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Every directive. Where Valkey has the same one, its name and default are Valkey's. */
public final class Directives {
  private static final long KB = 1024;
  private static final long MB = 1024 * KB;
  private static final long GB = 1024 * MB;

  /** Filled while this class is initialised, and never changed afterwards. */
  private static final List<Directive<?>> ALL = new ArrayList<>(DiagnosticDirectives.ALL);

  // Clients

  public static final Directive<Integer> PORT = define("port", MUTABLE, integer(0, MAX_PORT), 6379);

  /** Addresses to listen on. One that starts with "-" is skipped if the machine lacks it. */
  public static final Directive<List<String>> BIND =
      define("bind", MUTABLE, Syntaxes.addresses(), List.of("*", "-::*"));

  public static final Directive<Boolean> PROTECTED_MODE =
      define("protected-mode", MUTABLE, yesOrNo(), true);

  public static final Directive<Integer> MAXCLIENTS =
      define("maxclients", MUTABLE, Syntax.unsignedInteger(1), 10_000);

  /** Seconds after which an idle client is closed; 0 is never. */
  public static final Directive<Integer> TIMEOUT =
      define("timeout", MUTABLE, integer(0, Integer.MAX_VALUE), 0);

  /** Bytes for all clients together or, if negative, a percentage of maxmemory. */
  public static final Directive<Long> MAXMEMORY_CLIENTS =
      define("maxmemory-clients", MUTABLE, Syntax.bytesOrPercent(), 0L);

  /** See {@link Settings#maxBulkBytes}. */
  public static final Directive<Long> PROTO_MAX_BULK_LEN =
      define("proto-max-bulk-len", MUTABLE, bytes(MB, Long.MAX_VALUE), 512 * MB);

  /** See {@link Settings#maxQueryBytes}. */
  public static final Directive<Long> CLIENT_QUERY_BUFFER_LIMIT =
      define("client-query-buffer-limit", MUTABLE, bytes(MB, Long.MAX_VALUE), GB);

  public static final Directive<OutputLimits> CLIENT_OUTPUT_BUFFER_LIMIT =
      define("client-output-buffer-limit", MUTABLE, OutputLimits.syntax(), OutputLimits.DEFAULT);

  public static final Directive<EventSelection> NOTIFY_KEYSPACE_EVENTS =
      define("notify-keyspace-events", MUTABLE, EventSelection.syntax(), new EventSelection(""));

  public static final Directive<Integer> DATABASES =
      define("databases", IMMUTABLE, integer(1, 65_536), 16);

  /** No key expires or is evicted, while a tool copies another server here. */
  public static final Directive<Boolean> IMPORT_MODE =
      define("import-mode", MUTABLE, yesOrNo(), false);

  /** The node calls itself Redis, for clients that insist. */
  public static final Directive<Boolean> EXTENDED_REDIS_COMPATIBILITY =
      define("extended-redis-compatibility", MUTABLE, yesOrNo(), false);

  /** Nodes with the same one scan in the same order. Empty is a random one. */
  public static final Directive<String> HASH_SEED =
      define("hash-seed", IMMUTABLE, Syntax.text(), "");

  /** 0 is unlimited. */
  public static final Directive<Long> TRACKING_TABLE_MAX_KEYS =
      define("tracking-table-max-keys", MUTABLE, count(), 1_000_000L);

  // Diagnostics

  public static final Directive<Boolean> LATENCY_TRACKING =
      define("latency-tracking", MUTABLE, yesOrNo(), true);

  public static final Directive<List<Double>> LATENCY_TRACKING_INFO_PERCENTILES =
      define(
          "latency-tracking-info-percentiles",
          MUTABLE,
          Syntaxes.percentiles(),
          List.of(50.0, 99.0, 99.9));

  // The process

  /** The log's path, or empty for standard output. */
  public static final Directive<String> LOGFILE =
      define("logfile", IMMUTABLE, Syntaxes.optionalFile(), "");

  public static final Directive<LogLevel> LOGLEVEL =
      define("loglevel", MUTABLE, oneOf(LogLevel.values()), LogLevel.NOTICE);

  /** Where the node runs. The controller keeps a shard's nodes in different zones. */
  public static final Directive<String> AVAILABILITY_ZONE =
      define("availability-zone", MUTABLE, Syntaxes.label(), "");

  /** Where the process ID is written, or empty for nowhere. */
  public static final Directive<String> PIDFILE =
      define("pidfile", IMMUTABLE, Syntaxes.optionalFile(), "");

  // Sizes up to which a collection stays packed

  public static final Directive<Long> HASH_MAX_LISTPACK_ENTRIES =
      define(
          "hash-max-listpack-entries hash-max-ziplist-entries",
          MUTABLE,
          count(),
          Threshold.HASH_ENTRIES.initial());

  public static final Directive<Long> HASH_MAX_LISTPACK_VALUE =
      define(
          "hash-max-listpack-value hash-max-ziplist-value",
          MUTABLE,
          bytes(0, Long.MAX_VALUE),
          Threshold.HASH_VALUE_BYTES.initial());

  /** A number of elements, or from -1 to -5 a size of 4 to 64 KB. */
  public static final Directive<Integer> LIST_MAX_LISTPACK_SIZE =
      define(
          "list-max-listpack-size list-max-ziplist-size",
          MUTABLE,
          integer(Integer.MIN_VALUE, Integer.MAX_VALUE),
          (int) Threshold.LIST_SIZE.initial());

  public static final Directive<Long> ZSET_MAX_LISTPACK_ENTRIES =
      define(
          "zset-max-listpack-entries zset-max-ziplist-entries",
          MUTABLE,
          count(),
          Threshold.SORTED_SET_ENTRIES.initial());

  public static final Directive<Long> ZSET_MAX_LISTPACK_VALUE =
      define(
          "zset-max-listpack-value zset-max-ziplist-value",
          MUTABLE,
          bytes(0, Long.MAX_VALUE),
          Threshold.SORTED_SET_VALUE_BYTES.initial());

  public static final Directive<Long> SET_MAX_INTSET_ENTRIES =
      define("set-max-intset-entries", MUTABLE, count(), Threshold.SET_INTEGERS.initial());

  public static final Directive<Long> SET_MAX_LISTPACK_ENTRIES =
      define("set-max-listpack-entries", MUTABLE, count(), Threshold.SET_ENTRIES.initial());

  public static final Directive<Long> SET_MAX_LISTPACK_VALUE =
      define(
          "set-max-listpack-value",
          MUTABLE,
          bytes(0, Long.MAX_VALUE),
          Threshold.SET_VALUE_BYTES.initial());

  public static final Directive<Long> STREAM_NODE_MAX_ENTRIES =
      define("stream-node-max-entries", MUTABLE, count(), Threshold.STREAM_NODE_ENTRIES.initial());

  public static final Directive<Long> STREAM_NODE_MAX_BYTES =
      define(
          "stream-node-max-bytes",
          MUTABLE,
          bytes(0, Long.MAX_VALUE),
          Threshold.STREAM_NODE_BYTES.initial());

  public static final Directive<Integer> STREAM_IDMP_DURATION =
      define(
          "stream-idmp-duration",
          MUTABLE,
          integer(1, IdempotentIds.Limits.MAX_SECONDS),
          (int) Threshold.STREAM_IDEMPOTENCE_SECONDS.initial());

  public static final Directive<Integer> STREAM_IDMP_MAXSIZE =
      define(
          "stream-idmp-maxsize",
          MUTABLE,
          integer(1, IdempotentIds.Limits.MAX_PER_PRODUCER),
          (int) Threshold.STREAM_IDS_PER_PRODUCER.initial());

  // Persistence

  /** The directory against which the node's other paths are resolved. */
  public static final Directive<Path> DIR =
      define("dir", PROTECTED, Syntaxes.directory(), Path.of("."));

  public static final Directive<String> DBFILENAME =
      define("dbfilename", PROTECTED, Syntaxes.fileName(), "dump.rdb");

  public static final Directive<List<SavePoint>> SAVE =
      define(
          "save",
          MUTABLE,
          Syntaxes.savePoints(),
          List.of(new SavePoint(3600, 1), new SavePoint(300, 100), new SavePoint(60, 10_000)));

  public static final Directive<Boolean> STOP_WRITES_ON_BGSAVE_ERROR =
      define("stop-writes-on-bgsave-error", MUTABLE, yesOrNo(), true);

  /** Overwritten bytes that one frozen view may keep alive; 0 is the data's size plus 256 MB. */
  public static final Directive<Long> SNAPSHOT_MEMORY_LIMIT =
      define("snapshot-memory-limit", MUTABLE, bytes(0, Long.MAX_VALUE), 0L);

  public static final Directive<Boolean> APPENDONLY =
      define("appendonly", MUTABLE, yesOrNo(), false);
  public static final Directive<FsyncPolicy> APPENDFSYNC =
      define("appendfsync", MUTABLE, oneOf(FsyncPolicy.values()), FsyncPolicy.EVERYSEC);
  public static final Directive<String> APPENDDIRNAME =
      define("appenddirname", IMMUTABLE, Syntaxes.fileName(), "appendonlydir");
  public static final Directive<String> APPENDFILENAME =
      define("appendfilename", IMMUTABLE, Syntaxes.fileName(), "appendonly.aof");
  public static final Directive<Boolean> AOF_LOAD_TRUNCATED =
      define("aof-load-truncated", MUTABLE, yesOrNo(), true);

  public static final Directive<Boolean> AOF_TIMESTAMP_ENABLED =
      define("aof-timestamp-enabled", MUTABLE, yesOrNo(), false);

  /** Growth since the last rewrite that starts the next; 0 is never. */
  public static final Directive<Integer> AUTO_AOF_REWRITE_PERCENTAGE =
      define("auto-aof-rewrite-percentage", MUTABLE, integer(0, Integer.MAX_VALUE), 100);

  public static final Directive<Long> AUTO_AOF_REWRITE_MIN_SIZE =
      define("auto-aof-rewrite-min-size", MUTABLE, bytes(0, Long.MAX_VALUE), 64 * MB);

  // Replication

  public static final Directive<Optional<Endpoint>> REPLICAOF =
      define("replicaof slaveof", IMMUTABLE, Syntaxes.primary(), Optional.empty());

  /** Lower is preferred as a successor, but 0 is never chosen. */
  public static final Directive<Integer> REPLICA_PRIORITY =
      define("replica-priority slave-priority", MUTABLE, integer(0, Integer.MAX_VALUE), 100);

  public static final Directive<String> REPLICA_ANNOUNCE_IP =
      define("replica-announce-ip slave-announce-ip", MUTABLE, Syntaxes.host(), "");

  public static final Directive<Integer> REPLICA_ANNOUNCE_PORT =
      define("replica-announce-port slave-announce-port", MUTABLE, integer(0, MAX_PORT), 0);

  /** The stable address that REDIRECT names instead of the primary's own. */
  public static final Directive<Optional<Endpoint>> REDIRECT_ANNOUNCE_ADDRESS =
      define("redirect-announce-address", MUTABLE, Syntaxes.optionalAddress(), Optional.empty());

  /** How long a former primary holds its clients, for a load balancer to notice the switch. */
  public static final Directive<Integer> REDIRECT_DELAY =
      define("redirect-delay", MUTABLE, integer(0, 60_000), 0);

  /** In milliseconds. */
  public static final Directive<Integer> GROUP_FAILOVER_TIMEOUT =
      define(
          "group-failover-timeout",
          MUTABLE,
          integer(1000, Integer.MAX_VALUE),
          (int) GroupStatus.DEFAULT_FAILOVER_TIMEOUT_MILLIS);

  public static final Directive<Set<ShutdownFlag>> SHUTDOWN_ON_SIGTERM =
      define("shutdown-on-sigterm", MUTABLE, ShutdownFlag.syntax(), Set.of());

  public static final Directive<Set<ShutdownFlag>> SHUTDOWN_ON_SIGINT =
      define("shutdown-on-sigint", MUTABLE, ShutdownFlag.syntax(), Set.of());

  /** Seconds for which a shutdown waits for replicas. */
  public static final Directive<Integer> SHUTDOWN_TIMEOUT =
      define("shutdown-timeout", MUTABLE, integer(0, Integer.MAX_VALUE), 10);

  /** The port of the health endpoints, or 0 for none. */
  public static final Directive<Integer> HTTP_PORT =
      define("http-port", IMMUTABLE, integer(0, MAX_PORT), 0);

  public static final Directive<Boolean> REPLICA_READ_ONLY =
      define("replica-read-only slave-read-only", MUTABLE, yesOrNo(), true);

  public static final Directive<Boolean> REPLICA_SERVE_STALE_DATA =
      define("replica-serve-stale-data slave-serve-stale-data", MUTABLE, yesOrNo(), true);

  public static final Directive<Boolean> REPLICA_IGNORE_MAXMEMORY =
      define("replica-ignore-maxmemory slave-ignore-maxmemory", MUTABLE, yesOrNo(), true);

  /** Whether sentinels tell their clients of this replica. */
  public static final Directive<Boolean> REPLICA_ANNOUNCED =
      define("replica-announced", MUTABLE, yesOrNo(), true);

  /** Without it, a full sync waits for no more replicas. */
  public static final Directive<Boolean> REPL_DISKLESS_SYNC =
      define("repl-diskless-sync", MUTABLE, yesOrNo(), true);

  /** A full sync starts early once so many wait; 0 is never. */
  public static final Directive<Integer> REPL_DISKLESS_SYNC_MAX_REPLICAS =
      define("repl-diskless-sync-max-replicas", MUTABLE, integer(0, Integer.MAX_VALUE), 0);

  /** In seconds. */
  public static final Directive<Integer> REPL_DISKLESS_SYNC_DELAY =
      define("repl-diskless-sync-delay", MUTABLE, integer(0, Integer.MAX_VALUE), 5);

  public static final Directive<DisklessLoad> REPL_DISKLESS_LOAD =
      define("repl-diskless-load", MUTABLE, oneOf(DisklessLoad.values()), DisklessLoad.AUTO);

  public static final Directive<Long> REPL_BACKLOG_SIZE =
      define("repl-backlog-size", MUTABLE, bytes(1, Long.MAX_VALUE), 10 * MB);

  /** Seconds without a replica after which a primary frees its backlog; 0 is never. */
  public static final Directive<Long> REPL_BACKLOG_TTL =
      define("repl-backlog-ttl", MUTABLE, count(), 3600L);

  public static final Directive<Boolean> REPL_DISABLE_TCP_NODELAY =
      define("repl-disable-tcp-nodelay", MUTABLE, yesOrNo(), false);

  /** In seconds. */
  public static final Directive<Integer> REPL_TIMEOUT =
      define("repl-timeout", MUTABLE, integer(1, Integer.MAX_VALUE), 60);

  /** In seconds. */
  public static final Directive<Integer> REPL_PING_REPLICA_PERIOD =
      define(
          "repl-ping-replica-period repl-ping-slave-period",
          MUTABLE,
          integer(1, Integer.MAX_VALUE),
          10);

  public static final Directive<ReplicationMode> REPLICATION_MODE =
      define("replication-mode", MUTABLE, oneOf(ReplicationMode.values()), ReplicationMode.ASYNC);

  /** Writes are refused with fewer replicas than this within {@link #MIN_REPLICAS_MAX_LAG}. */
  public static final Directive<Integer> MIN_REPLICAS_TO_WRITE =
      define(
          "min-replicas-to-write min-slaves-to-write", MUTABLE, integer(0, Integer.MAX_VALUE), 0);

  /** In seconds; 0 turns the check off. */
  public static final Directive<Integer> MIN_REPLICAS_MAX_LAG =
      define("min-replicas-max-lag min-slaves-max-lag", MUTABLE, integer(0, Integer.MAX_VALUE), 10);

  // The cluster

  public static final Directive<Boolean> CLUSTER_ENABLED =
      define("cluster-enabled", IMMUTABLE, yesOrNo(), false);

  /** See {@link Settings#busPort}. */
  public static final Directive<Integer> CLUSTER_PORT =
      define("cluster-port", IMMUTABLE, integer(0, MAX_PORT), 0);

  public static final Directive<String> CLUSTER_CONFIG_FILE =
      define("cluster-config-file", IMMUTABLE, Syntaxes.file(), "nodes.conf");

  /** In milliseconds. */
  public static final Directive<Long> CLUSTER_NODE_TIMEOUT =
      define("cluster-node-timeout", MUTABLE, Syntax.longMillis(1), 15_000L);

  /** In milliseconds. */
  public static final Directive<Long> CLUSTER_MANUAL_FAILOVER_TIMEOUT =
      define("cluster-manual-failover-timeout", MUTABLE, millis(1), 5000L);

  public static final Directive<Boolean> CLUSTER_REPLICA_NO_FAILOVER =
      define("cluster-replica-no-failover cluster-slave-no-failover", MUTABLE, yesOrNo(), false);

  /** In node timeouts. With 0, no replica is too stale. */
  public static final Directive<Integer> CLUSTER_REPLICA_VALIDITY_FACTOR =
      define(
          "cluster-replica-validity-factor cluster-slave-validity-factor",
          MUTABLE,
          integer(0, Integer.MAX_VALUE),
          10);

  public static final Directive<Boolean> CLUSTER_ALLOW_REPLICA_MIGRATION =
      define("cluster-allow-replica-migration", MUTABLE, yesOrNo(), true);

  public static final Directive<Integer> CLUSTER_MIGRATION_BARRIER =
      define("cluster-migration-barrier", MUTABLE, integer(0, Integer.MAX_VALUE), 1);

  public static final Directive<Boolean> CLUSTER_REQUIRE_FULL_COVERAGE =
      define("cluster-require-full-coverage", MUTABLE, yesOrNo(), true);
  public static final Directive<Boolean> CLUSTER_ALLOW_READS_WHEN_DOWN =
      define("cluster-allow-reads-when-down", MUTABLE, yesOrNo(), false);

  public static final Directive<Boolean> CLUSTER_ALLOW_PUBSUBSHARD_WHEN_DOWN =
      define("cluster-allow-pubsubshard-when-down", MUTABLE, yesOrNo(), true);

  /** Seconds for which a forgotten node is kept out. */
  public static final Directive<Long> CLUSTER_BLACKLIST_TTL =
      define("cluster-blacklist-ttl", MUTABLE, count(), 60L);

  /** Published messages that may wait on a link of the bus; 0 leaves it to the bus. */
  public static final Directive<Long> CLUSTER_LINK_SENDBUF_LIMIT =
      define("cluster-link-sendbuf-limit", MUTABLE, bytes(0, Long.MAX_VALUE), 0L);

  /** On, unlike Valkey's: the controller balances load by them. */
  public static final Directive<Boolean> CLUSTER_SLOT_STATS_ENABLED =
      define("cluster-slot-stats-enabled", MUTABLE, yesOrNo(), true);

  public static final Directive<String> CLUSTER_ANNOUNCE_IP =
      define("cluster-announce-ip", MUTABLE, Syntaxes.announcedIp(), "");

  public static final Directive<Integer> CLUSTER_ANNOUNCE_PORT =
      define("cluster-announce-port", MUTABLE, integer(0, MAX_PORT), 0);

  public static final Directive<Integer> CLUSTER_ANNOUNCE_BUS_PORT =
      define("cluster-announce-bus-port", MUTABLE, integer(0, MAX_PORT), 0);

  public static final Directive<String> CLUSTER_ANNOUNCE_HOSTNAME =
      define("cluster-announce-hostname", MUTABLE, Syntaxes.hostname(), "");

  public static final Directive<String> CLUSTER_ANNOUNCE_HUMAN_NODENAME =
      define("cluster-announce-human-nodename", MUTABLE, Syntaxes.nodename(), "");

  public static final Directive<String> CLUSTER_ANNOUNCE_CLIENT_IPV4 =
      define("cluster-announce-client-ipv4", MUTABLE, Syntaxes.ipLiteral(4), "");

  public static final Directive<String> CLUSTER_ANNOUNCE_CLIENT_IPV6 =
      define("cluster-announce-client-ipv6", MUTABLE, Syntaxes.ipLiteral(6), "");

  public static final Directive<Integer> CLUSTER_ANNOUNCE_CLIENT_PORT =
      define("cluster-announce-client-port", MUTABLE, integer(0, MAX_PORT), 0);

  public static final Directive<EndpointType> CLUSTER_PREFERRED_ENDPOINT_TYPE =
      define(
          "cluster-preferred-endpoint-type",
          MUTABLE,
          oneOf(EndpointType.values()),
          EndpointType.IP);

  public static final Directive<Boolean> CLUSTER_COMPACT_HEARTBEATS =
      define("cluster-compact-heartbeats", MUTABLE, yesOrNo(), true);

  public static final Directive<Integer> CLUSTER_DATABASES =
      define("cluster-databases", IMMUTABLE, integer(1, 1024), 1);

  // Eviction

  /** Bytes of data that a primary may hold; 0 is unlimited. */
  public static final Directive<Long> MAXMEMORY =
      define("maxmemory", MUTABLE, bytes(0, Long.MAX_VALUE), 0L);

  public static final Directive<EvictionPolicy> MAXMEMORY_POLICY =
      define(
          "maxmemory-policy", MUTABLE, oneOf(EvictionPolicy.values()), EvictionPolicy.NOEVICTION);

  /** The share of the machine's or container's memory past which writes are refused; 0 is none. */
  public static final Directive<Integer> MEMORY_GUARD_PERCENT =
      define("memory-guard-percent", MUTABLE, integer(0, 100), 95);

  public static final Directive<Integer> MAXMEMORY_SAMPLES =
      define("maxmemory-samples", MUTABLE, integer(1, 64), 5);

  public static final Directive<Boolean> ACTIVEDEFRAG =
      define("activedefrag", MUTABLE, yesOrNo(), true);

  public static final Directive<Long> ACTIVE_DEFRAG_IGNORE_BYTES =
      define("active-defrag-ignore-bytes", MUTABLE, bytes(0, Long.MAX_VALUE), 8L << 20);

  public static final Directive<Integer> ACTIVE_DEFRAG_THRESHOLD_LOWER =
      define("active-defrag-threshold-lower", MUTABLE, integer(0, 1000), 10);

  public static final Directive<Integer> IO_THREADS =
      define("io-threads", MUTABLE, integer(1, 256), 1);

  public static final Directive<Integer> LFU_LOG_FACTOR =
      define("lfu-log-factor", MUTABLE, integer(0, Integer.MAX_VALUE), 10);

  /** Minutes without use after which a key's counter drops by one; 0 is never. */
  public static final Directive<Integer> LFU_DECAY_TIME =
      define("lfu-decay-time", MUTABLE, integer(0, Integer.MAX_VALUE), 1);

  // HyperLogLogs

  public static final Directive<Long> HLL_SPARSE_MAX_BYTES =
      define("hll-sparse-max-bytes", MUTABLE, bytes(0, Long.MAX_VALUE), 3000L);

  // Scripts

  /** Milliseconds after which a running script makes other clients get BUSY; 0 is never. */
  public static final Directive<Long> BUSY_REPLY_THRESHOLD =
      define("busy-reply-threshold lua-time-limit", MUTABLE, Syntax.longMillis(0), 5000L);

  public static final Directive<Long> LUA_MEMORY_LIMIT =
      define("lua-memory-limit", MUTABLE, bytes(1L << 20, 1L << 30), 256L << 20);

  // Slot migration

  /** Milliseconds for which a handover may hold writes before it is rolled back. */
  public static final Directive<Long> SLOT_MIGRATION_MAX_HOLD =
      define("slot-migration-max-hold", MUTABLE, millis(1), 100L);

  /** Bytes a second for all of a node's exports together; 0 is unlimited. */
  public static final Directive<Long> SLOT_MIGRATION_MAX_BANDWIDTH =
      define("slot-migration-max-bandwidth", MUTABLE, bytes(0, Long.MAX_VALUE), 0L);

  /** Bytes of writes that a target has not yet taken. */
  public static final Directive<Long> SLOT_MIGRATION_BUFFER_LIMIT =
      define("slot-migration-buffer-limit", MUTABLE, bytes(1, Long.MAX_VALUE), 256 * MB);

  /** Ended moves that CLUSTER GETSLOTMIGRATIONS lists. */
  public static final Directive<Long> CLUSTER_SLOT_MIGRATION_LOG_MAX_LEN =
      define(
          "cluster-slot-migration-log-max-len cluster-slot-migration-max-archived-tasks",
          MUTABLE,
          count(),
          1000L);

  /** Those that nothing reads. They come last. */
  static final List<Directive<?>> INERT = InertDirectives.addTo(ALL);

  private Directives() {}

  /** Every directive, in a fixed order. */
  public static List<Directive<?>> all() {
    return Collections.unmodifiableList(ALL);
  }

  /** The directive with this current or old name, in any letter case. */
  public static Optional<Directive<?>> named(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return ALL.stream().filter(directive -> directive.names().contains(lowerCase)).findFirst();
  }

  private static <T> Directive<T> define(
      String names, Directive.Access access, Syntax<T> syntax, T defaultValue) {
    return Directive.addTo(ALL, names, access, syntax, defaultValue);
  }
}
