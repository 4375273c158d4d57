package io.baton.client;

import io.valkey.CommandObject;
import io.valkey.Connection;
import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisException;
import io.valkey.executors.CommandExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Takes commands to the right node. It sends one again only if that cannot make it run twice. */
final class CommandSender implements CommandExecutor {
  private final Nodes nodes;
  private final PrimaryPool primary;
  private final ReplicaPools replicas;
  private final Duration patience;

  CommandSender(Nodes nodes, PrimaryPool primary, ReplicaPools replicas, Duration patience) {
    this.nodes = nodes;
    this.primary = primary;
    this.replicas = replicas;
    this.patience = patience;
  }

  @Override
  public <T> T executeCommand(CommandObject<T> command) {
    var pending = new PendingCommand<>(command);
    if (!readOnReplica(pending)) {
      deliver(List.of(pending));
    }
    return pending.get();
  }

  /** Sends commands to the primary as a pipeline, until each has a reply or has failed for good. */
  void deliver(List<PendingCommand<?>> pendingCommands) {
    var deadline = new Deadline(patience);
    List<PendingCommand<?>> open = pendingCommands;
    try {
      while (true) {
        try (Connection connection = primary.borrow(deadline)) {
          open = exchange(connection, open);
        }
        if (open.isEmpty()) {
          return;
        }
        deadline.beforeRetry(open.get(0).failure());
      }
    } catch (JedisException e) {
      open.forEach(pending -> pending.fail(e));
    }
  }

  @Override
  public void close() {
    replicas.close();
    primary.close();
  }

  /** A cursor means nothing on another node, so scans stay on the primary. */
  private boolean readOnReplica(PendingCommand<?> pending) {
    NodePool replica =
        nodes.isRead(pending.arguments()) && !pending.name().endsWith("SCAN")
            ? replicas.next()
            : null;
    if (replica == null) {
      return false;
    }
    try (Connection connection = replica.borrow(patience.toNanos())) {
      return connection != null && exchange(connection, List.of(pending)).isEmpty();
    } catch (JedisConnectionException e) {
      return false;
    }
  }

  /** Gives the commands that may be sent again. */
  private List<PendingCommand<?>> exchange(
      Connection connection, List<PendingCommand<?>> pendingCommands) {
    List<PendingCommand<?>> again = new ArrayList<>();
    int answered = 0;
    try {
      pendingCommands.forEach(pending -> connection.sendCommand(pending.arguments()));
      for (PendingCommand<?> pending : pendingCommands) {
        if (!pending.receive(connection)) {
          again.add(pending);
        }
        answered++;
      }
    } catch (JedisConnectionException e) {
      for (PendingCommand<?> pending : pendingCommands.subList(answered, pendingCommands.size())) {
        if (nodes.isRead(pending.arguments())) {
          pending.fail(e);
          again.add(pending);
        } else {
          pending.fail(new UnknownOutcomeException(pending.name(), e));
        }
      }
    }
    return again;
  }
}
