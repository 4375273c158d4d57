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
final class Courier implements CommandExecutor {
  private final Nodes nodes;
  private final PrimaryPool primary;
  private final ReplicaPools replicas;
  private final Duration patience;

  Courier(Nodes nodes, PrimaryPool primary, ReplicaPools replicas, Duration patience) {
    this.nodes = nodes;
    this.primary = primary;
    this.replicas = replicas;
    this.patience = patience;
  }

  @Override
  public <T> T executeCommand(CommandObject<T> command) {
    var errand = new Errand<>(command);
    if (!readOnReplica(errand)) {
      deliver(List.of(errand));
    }
    return errand.get();
  }

  /** Sends commands to the primary as a pipeline, until each has a reply or has failed for good. */
  void deliver(List<Errand<?>> errands) {
    var deadline = new Deadline(patience);
    List<Errand<?>> open = errands;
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
      open.forEach(errand -> errand.fail(e));
    }
  }

  @Override
  public void close() {
    replicas.close();
    primary.close();
  }

  /** A cursor means nothing on another node, so scans stay on the primary. */
  private boolean readOnReplica(Errand<?> errand) {
    NodePool replica =
        nodes.isRead(errand.arguments()) && !errand.name().endsWith("SCAN")
            ? replicas.next()
            : null;
    if (replica == null) {
      return false;
    }
    try (Connection connection = replica.borrow(patience.toNanos())) {
      return connection != null && exchange(connection, List.of(errand)).isEmpty();
    } catch (JedisConnectionException e) {
      return false;
    }
  }

  /** Gives the commands that may be sent again. */
  private List<Errand<?>> exchange(Connection connection, List<Errand<?>> errands) {
    List<Errand<?>> again = new ArrayList<>();
    int answered = 0;
    try {
      errands.forEach(errand -> connection.sendCommand(errand.arguments()));
      for (Errand<?> errand : errands) {
        if (!errand.receive(connection)) {
          again.add(errand);
        }
        answered++;
      }
    } catch (JedisConnectionException e) {
      for (Errand<?> errand : errands.subList(answered, errands.size())) {
        if (nodes.isRead(errand.arguments())) {
          errand.fail(e);
          again.add(errand);
        } else {
          errand.fail(new UnknownOutcomeException(errand.name(), e));
        }
      }
    }
    return again;
  }
}
