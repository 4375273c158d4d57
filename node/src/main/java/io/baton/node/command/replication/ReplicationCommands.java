package io.baton.node.command.replication;

import static io.baton.node.config.Directives.REPLICAOF;

import io.baton.node.Node;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.client.ClientLabels;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.replication.Acks;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** REPLICAOF, ROLE and WAIT, and the commands that a replica sends its primary. */
public final class ReplicationCommands {
  private static final int MAX_PORT = 65535;
  private static final String OUT_OF_RANGE = "ERR value is not an integer or out of range";

  /** Hosts appear in INFO, whose lines they must not be able to break. */
  private static final Pattern HOST = Pattern.compile("[\\w.:%-]{1,255}");

  private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.\\d{1,3}\\.\\d{1,3}");

  private final Node node;

  public ReplicationCommands(Node node) {
    this.node = node;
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
    if (node.isClustered()) {
      throw new CommandException("ERR REPLICAOF not allowed in cluster mode.");
    }
    if (node.switchovers().isRunning()) {
      throw new CommandException("ERR REPLICAOF not allowed while failing over.");
    }
    if (call.is(1, "NO") && call.is(2, "ONE")) {
      if (node.replication().isReplica()) {
        node.group().leave(Optional.empty());
      }
      SwitchoverCommands.replyOnceSaved(node, call);
      return;
    }
    int port = (int) call.integer(2, 0, MAX_PORT, "ERR Invalid master port");
    Optional<Endpoint> primary = Optional.of(new Endpoint(host(call, 1), port));
    if (primary.equals(node.settings().get(REPLICAOF))) {
      call.reply().status("OK Already connected to specified master");
    } else {
      node.group().leave(primary);
      SwitchoverCommands.replyOnceSaved(node, call);
    }
  }

  private void role(Call call) {
    Replies reply = call.reply();
    PrimaryLink primary = node.replication().primary();
    if (primary != null) {
      reply.array(5);
      reply.bulk("slave");
      reply.bulk(primary.endpoint().host());
      reply.integer(primary.endpoint().port());
      reply.bulk(primary.state());
      reply.integer(primary.isUp() ? node.replication().offset() : -1);
      return;
    }
    List<Replica> online = replicasThatHave(0);
    reply.array(3);
    reply.bulk("master");
    reply.integer(node.replication().offset());
    reply.array(online.size());
    for (Replica replica : online) {
      reply.array(3);
      reply.bulk(replica.endpoint().host());
      reply.bulk(replica.endpoint().port());
      reply.bulk(replica.ackedOffset());
    }
  }

  private void waitForReplicas(Call call) {
    if (node.replication().isReplica()) {
      throw new CommandException(
          "ERR WAIT cannot be used with replica instances. A replica's own writes are not passed"
              + " on.");
    }
    long wanted = call.integer(1);
    long timeoutMillis = Wait.millis(call, 2);
    long offset = call.connection().writtenOffset();
    Consumer<Replies> count = reply -> reply.integer(replicasThatHave(offset).size());
    await(call, timeoutMillis, () -> replicasThatHave(offset).size() >= wanted, count);
  }

  private void waitForAppendOnlyFiles(Call call) {
    long local = call.integer(1);
    if (local < 0 || local > 1) {
      throw new CommandException("ERR value is out of range, value must between 0 and 1");
    }
    long replicas = call.nonNegativeInteger(2);
    long timeoutMillis = Wait.millis(call, 3);
    if (node.replication().isReplica()) {
      throw new CommandException(
          "ERR WAITAOF cannot be used with replica instances. A replica's own writes are not"
              + " passed on.");
    }
    AppendOnlyFile file = node.appendOnlyFile();
    if (local > 0 && !file.isEnabled()) {
      throw new CommandException(
          "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
    }
    long offset = call.connection().writtenOffset();
    LongSupplier here = () -> file.syncedOffset() >= offset ? 1 : 0;
    LongSupplier elsewhere =
        () -> node.replication().replicas().stream().filter(r -> r.hasSynced(offset)).count();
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
    Deferred deferred = call.connection().defer();
    deferred.interruptibleBy(count);
    Replication replication = node.replication();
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
    return node.replication().replicas().stream().filter(replica -> replica.has(offset)).toList();
  }

  private void configure(Call call) {
    if (call.count() % 2 == 0) {
      throw CommandException.syntax();
    }
    ClientLabels labels = call.connection().labels();
    for (int i = 1; i < call.count(); i += 2) {
      switch (call.text(i).toLowerCase(Locale.ROOT)) {
        case "ack" -> {
          if (call.connection().stream() instanceof Replica replica) {
            boolean synced = call.count() > i + 3 && call.is(i + 2, "FACK");
            replica.acknowledge(call.integer(i + 1), synced ? call.integer(i + 3) : -1);
          }
          return;
        }
        case "getack" -> {
          return;
        }
        case "listening-port" ->
            labels.replicaPort = (int) call.integer(i + 1, 0, MAX_PORT, OUT_OF_RANGE);
        case "ip-address" -> labels.replicaHost = host(call, i + 1);
        case "set-cluster-node-id" -> labels.replicaNodeId = call.text(i + 1);
        case "baton-run-id" -> labels.replicaRunId = host(call, i + 1);
        case "baton-priority" ->
            labels.replicaPriority = (int) call.integer(i + 1, 0, Integer.MAX_VALUE, OUT_OF_RANGE);
        case "baton-epoch" ->
            labels.offeredEpoch =
                call.integer(i + 1, 0, SwitchoverCommands.MAX_EPOCH, OUT_OF_RANGE);
        case "capa" -> {
          labels.takesEndMarkedSnapshot |= call.is(i + 1, "eof");
          labels.recovers |= call.is(i + 1, "baton-recover");
        }
        case "rdb-only" -> labels.wantsSnapshotOnly = call.integer(i + 1, 0, 1, OUT_OF_RANGE) == 1;
        case "version" -> labels.replicaMajorVersion = majorVersion(call, i + 1);
        default -> throw new CommandException("ERR Unrecognized REPLCONF option: " + call.text(i));
      }
    }
    call.reply().ok();
  }

  /** PSYNC names the first byte that the replica lacks, counting from 1. */
  private void psync(Call call) {
    boolean takeOver = call.count() == 4 && call.is(3, "FAILOVER") && !node.isClustered();
    if (call.count() > 3 && !takeOver) {
      throw CommandException.syntax();
    }
    if (call.connection().stream() != null) {
      return;
    }
    ClientLabels labels = call.connection().labels();
    String history = call.text(1);
    long offset = call.integer(2) - 1;
    if (takeOver) {
      node.switchovers().takeOver(history, offset, labels.offeredEpoch);
    }
    Endpoint successor = node.switchovers().successorFor(history);
    if (successor != null && !labels.replicaRunId.isEmpty()) {
      throw new CommandException("REDIRECT " + successor);
    }
    node.replication().psync(call.connection(), history, offset);
  }

  private void sync(Call call) {
    if (call.connection().stream() == null) {
      node.replication().sync(call.connection());
    }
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
