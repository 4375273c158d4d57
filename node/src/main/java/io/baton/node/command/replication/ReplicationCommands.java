package io.baton.node.command.replication;

import static io.baton.node.config.Directives.REPLICAOF;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.config.Settings;
import io.baton.node.replication.Acks;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.ReplicaLabels;
import io.baton.node.replication.Replication;
import io.baton.node.role.Group;
import io.baton.node.role.PairNotes;
import io.baton.node.role.Switchovers;
import io.baton.node.snapshot.Snapshots;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InSyncSet;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** REPLICAOF, ROLE and WAIT, and the commands that a replica sends its primary. */
public final class ReplicationCommands {
  private static final int MAX_PORT = 65535;
  private static final String OUT_OF_RANGE = "ERR value is not an integer or out of range";

  /** Hosts appear in INFO, whose lines they must not be able to break. */
  private static final Pattern HOST = Pattern.compile("[\\w.:%-]{1,255}");

  private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.\\d{1,3}\\.\\d{1,3}");

  private final Settings settings;
  private final Replication replication;
  private final AppendOnlyFile appendOnlyFile;
  private final Group group;
  private final Switchovers switchovers;
  private final PairNotes pairNotes;

  public ReplicationCommands(
      Settings settings,
      Replication replication,
      AppendOnlyFile appendOnlyFile,
      Group group,
      Switchovers switchovers,
      PairNotes pairNotes) {
    this.settings = settings;
    this.replication = replication;
    this.appendOnlyFile = appendOnlyFile;
    this.group = group;
    this.switchovers = switchovers;
    this.pairNotes = pairNotes;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("replicaof", this::replicaOf)
        .add("slaveof", this::replicaOf)
        .add("role", this::role)
        .add("wait", this::waitForReplicas)
        .add("waitaof", this::waitForAppendOnlyFiles)
        .add("replconf", this::configure)
        .add("psync", this::psync)
        .add("sync", this::sync);
  }

  private void replicaOf(Call call) {
    if (settings.isClustered()) {
      throw new CommandException("ERR REPLICAOF not allowed in cluster mode.");
    }
    if (switchovers.isRunning()) {
      throw new CommandException("ERR REPLICAOF not allowed while failing over.");
    }
    if (call.is(1, "NO") && call.is(2, "ONE")) {
      if (replication.isReplica() || group.isMember()) {
        group.leave(Optional.empty());
      }
      SwitchoverCommands.replyOnceSaved(group, call);
      return;
    }
    int port = (int) call.integer(2, 0, MAX_PORT, "ERR Invalid master port");
    Optional<Endpoint> primary = Optional.of(new Endpoint(host(call, 1), port));
    if (primary.equals(settings.get(REPLICAOF))) {
      call.reply().status("OK Already connected to specified master");
    } else {
      group.leave(primary);
      SwitchoverCommands.replyOnceSaved(group, call);
    }
  }

  private void role(Call call) {
    Replies reply = call.reply();
    PrimaryLink primary = replication.primary();
    // A gateway may have connected a moment before this node took over.
    Connection.of(call).labels().cameToPrimary |= primary == null;
    if (primary != null) {
      reply.array(5);
      reply.bulk("slave");
      reply.bulk(primary.endpoint().host());
      reply.integer(primary.endpoint().port());
      reply.bulk(primary.state());
      reply.integer(primary.isUp() ? replication.offset() : -1);
      return;
    }
    List<Replica> online = replicasThatHave(0);
    reply.array(3);
    reply.bulk("master");
    reply.integer(replication.offset());
    reply.array(online.size());
    for (Replica replica : online) {
      reply.array(3);
      reply.bulk(replica.endpoint().host());
      reply.bulk(replica.endpoint().port());
      reply.bulk(replica.ackedOffset());
    }
  }

  private void waitForReplicas(Call call) {
    if (replication.isReplica()) {
      throw new CommandException(
          "ERR WAIT cannot be used with replica instances. A replica's own writes are not passed"
              + " on.");
    }
    long wanted = call.integer(1);
    long timeoutMillis = Wait.millis(call, 2);
    long offset = offsetToAwait(call);
    Consumer<Replies> count = reply -> reply.integer(replicasThatHave(offset).size());
    await(call, timeoutMillis, () -> replicasThatHave(offset).size() >= wanted, count);
  }

  /** A relay's client may have written before this connection was made. */
  private long offsetToAwait(Call call) {
    Connection client = Connection.of(call);
    return client.has(Capability.RELAY) ? replication.offset() : client.writtenOffset();
  }

  private void waitForAppendOnlyFiles(Call call) {
    long local = call.integer(1);
    if (local < 0 || local > 1) {
      throw new CommandException("ERR value is out of range, value must between 0 and 1");
    }
    long replicas = call.nonNegativeInteger(2);
    long timeoutMillis = Wait.millis(call, 3);
    if (replication.isReplica()) {
      throw new CommandException(
          "ERR WAITAOF cannot be used with replica instances. A replica's own writes are not"
              + " passed on.");
    }
    AppendOnlyFile file = appendOnlyFile;
    if (local > 0 && !file.isEnabled()) {
      throw new CommandException(
          "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
    }
    long offset = offsetToAwait(call);
    LongSupplier here = () -> file.syncedOffset() >= offset ? 1 : 0;
    LongSupplier elsewhere =
        () -> replication.replicas().stream().filter(r -> r.hasSynced(offset)).count();
    await(
        call,
        timeoutMillis,
        () -> here.getAsLong() >= local && elsewhere.getAsLong() >= replicas,
        reply -> {
          reply.array(2);
          reply.integer(here.getAsLong());
          reply.integer(elsewhere.getAsLong());
        });
  }

  private void await(Call call, long timeoutMillis, BooleanSupplier met, Consumer<Replies> count) {
    if (!call.mayBlock() || met.getAsBoolean()) {
      count.accept(call.reply());
      return;
    }
    Deferred deferred = Connection.of(call).defer();
    deferred.interruptibleBy(count);
    Acks.Wait acks =
        replication
            .acks()
            .await(
                () -> replication.isReplica() || met.getAsBoolean(),
                () -> {
                  if (replication.isReplica()) {
                    deferred.fail(Connection.DEMOTED);
                  } else {
                    deferred.reply(count);
                  }
                });
    deferred.whenOver(acks::cancel);
    deferred.timeOutAfter(timeoutMillis);
  }

  private List<Replica> replicasThatHave(long offset) {
    return replication.replicas().stream().filter(replica -> replica.has(offset)).toList();
  }

  private void configure(Call call) {
    if (call.count() % 2 == 0) {
      throw CommandException.syntax();
    }
    ReplicaLabels labels = Connection.of(call).replicaLabels();
    for (int i = 1; i < call.count(); i += 2) {
      switch (call.text(i).toLowerCase(Locale.ROOT)) {
        case "ack" -> {
          if (Connection.of(call).stream() instanceof Replica replica) {
            boolean synced = call.count() > i + 3 && call.is(i + 2, "FACK");
            replica.acknowledge(call.integer(i + 1), synced ? call.integer(i + 3) : -1);
          }
          return;
        }
        case "getack" -> {
          return;
        }
        case "listening-port" -> labels.port = (int) call.integer(i + 1, 0, MAX_PORT, OUT_OF_RANGE);
        case "ip-address" -> labels.host = host(call, i + 1);
        case "set-cluster-node-id" -> labels.nodeId = call.text(i + 1);
        case "baton-run-id" -> labels.runId = host(call, i + 1);
        case "baton-priority" ->
            labels.priority = (int) call.integer(i + 1, 0, Integer.MAX_VALUE, OUT_OF_RANGE);
        case "baton-sharded-databases" ->
            labels.layout =
                new DatabaseLayout((int) call.integer(i + 1, 1, Integer.MAX_VALUE, OUT_OF_RANGE));
        case "baton-member" ->
            labels.member =
                InSyncSet.Member.parse(call.text(i + 1)).orElseThrow(CommandException::syntax);
        case "baton-leaving" -> labels.leaving = true;
        case "baton-epoch" ->
            labels.offeredEpoch =
                call.integer(i + 1, 0, SwitchoverCommands.MAX_EPOCH, OUT_OF_RANGE);
        case "capa" -> {
          labels.takesEndMarkedSnapshot |= call.is(i + 1, "eof");
          labels.takesNewId |= call.is(i + 1, "psync2");
          labels.recovers |= call.is(i + 1, "baton-recover");
          labels.canKeepData |= call.is(i + 1, "baton-keep");
          labels.readsMoves |= call.is(i + 1, "baton-moves");
          labels.knowsSyncMode |= call.is(i + 1, "baton-sync");
        }
        case "rdb-only" -> labels.wantsSnapshotOnly = call.integer(i + 1, 0, 1, OUT_OF_RANGE) == 1;
        case "rdb-filter-only" -> labels.scope = scope(call.text(i + 1));
        case "version" -> labels.majorVersion = majorVersion(call, i + 1);
        default -> throw new CommandException("ERR Unrecognized REPLCONF option: " + call.text(i));
      }
    }
    call.reply().ok();
  }

  /** PSYNC names the first byte that the replica lacks, counting from 1. */
  private void psync(Call call) {
    boolean takeOver = call.count() == 4 && call.is(3, "FAILOVER") && !settings.isClustered();
    if (call.count() > 3 && !takeOver) {
      throw CommandException.syntax();
    }
    if (Connection.of(call).stream() != null) {
      return;
    }
    ReplicaLabels labels = Connection.of(call).replicaLabels();
    String history = call.text(1);
    long offset = call.integer(2) - 1;
    if (takeOver) {
      switchovers.takeOver(history, offset, labels.offeredEpoch);
    }
    Endpoint successor = switchovers.successorFor(history);
    if (successor != null && !labels.runId.isEmpty()) {
      throw new CommandException("REDIRECT " + successor);
    }
    if (!labels.canKeepData) {
      pairNotes.requireNothingLost(Connection.of(call).remote().host(), history, offset);
    }
    replication.psync(Connection.of(call), history, offset);
  }

  private void sync(Call call) {
    if (Connection.of(call).stream() == null) {
      replication.sync(Connection.of(call));
    }
  }

  /** A filter lists what to include, and functions are all that it can name. */
  private static Snapshots.Scope scope(String filter) {
    List<String> parts =
        Pattern.compile("\\S+").matcher(filter).results().map(MatchResult::group).toList();
    for (String part : parts) {
      if (!part.equalsIgnoreCase("functions")) {
        throw new CommandException("ERR Unsupported rdb-filter-only option: " + part);
      }
    }
    return parts.isEmpty() ? Snapshots.Scope.NOTHING : Snapshots.Scope.FUNCTIONS;
  }

  private static int majorVersion(Call call, int position) {
    Matcher version = VERSION.matcher(call.text(position));
    if (!version.matches()) {
      throw new CommandException("ERR Unrecognized version format: " + call.text(position));
    }
    return Integer.parseInt(version.group(1));
  }

  private static String host(Call call, int position) {
    if (!HOST.matcher(call.text(position)).matches()) {
      throw new CommandException("ERR Invalid host name or address");
    }
    return call.text(position);
  }
}
