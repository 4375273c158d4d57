package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.SimClient;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A client that pipelines commands and follows MOVED and REDIRECT. It resends nothing else. */
final class Application {
  private static final int MAX_OWED = 6;
  private static final int MAX_REDIRECTS = 5;

  private final Simulation sim;
  private final ClientMachine machine;
  private final List<SimNode> nodes;
  private final Audit auditor;
  private final Map<Integer, SimNode> owners = new HashMap<>();
  private final Map<SimNode, Connection> connections = new LinkedHashMap<>();

  private static final class Connection {
    final SimClient client;
    int owed;

    Connection(SimClient client) {
      this.client = client;
    }
  }

  Application(Simulation sim, ClientMachine machine, List<SimNode> nodes, Audit auditor) {
    this.sim = sim;
    this.machine = machine;
    this.nodes = nodes;
    this.auditor = auditor;
  }

  /** Adds a command to a pipeline, unless that node already owes too many replies. */
  void queue(Key key, Command command) {
    queue(key, command, owners.getOrDefault(key.slot(), nodes.getFirst()));
  }

  void queue(Key key, Command command, SimNode node) {
    queue(key, command, node, MAX_REDIRECTS);
  }

  private void queue(Key key, Command command, SimNode node, int redirectsLeft) {
    Connection connection = connections.get(node);
    if (connection == null || !connection.client.isOpen()) {
      connection = new Connection(machine.connect(node));
      connection.client.queue("CLIENT CAPA redirect");
      connections.put(node, connection);
    }
    if (connection.owed < MAX_OWED) {
      send(new Operation(key, command, node, connection.client, now()), connection, redirectsLeft);
    }
  }

  void flush() {
    connections.values().forEach(connection -> connection.client.flush());
  }

  /** Only by sending does a client learn that a machine has lost its power since. */
  void probe() {
    connections.values().stream()
        .filter(connection -> connection.owed > 0)
        .forEach(connection -> connection.client.send("PING"));
  }

  boolean isIdle() {
    return connections.values().stream().allMatch(connection -> connection.owed == 0);
  }

  private void send(Operation operation, Connection connection, int redirectsLeft) {
    List<String> words = operation.command.words(operation.key);
    Answer answer =
        connection.client.queue(words.getFirst(), words.subList(1, words.size()).toArray());
    connection.owed++;
    auditor.sent(operation);
    answer.whenDone(
        () -> {
          connection.owed--;
          operation.reply = answer.text();
          operation.endedMillis = now();
          auditor.ended(operation);
          if (operation.wasRedirected() && redirectsLeft > 0) {
            follow(operation, redirectsLeft - 1);
          } else if (operation.wasRefused() || operation.isUnanswered()) {
            owners.put(operation.key.slot(), new Dice(sim.random()).pick(nodes));
          }
        });
  }

  private void follow(Operation moved, int redirectsLeft) {
    SimNode owner =
        nodes.stream()
            .filter(
                node ->
                    moved.reply.equals("-MOVED " + moved.key.slot() + " " + node.endpoint())
                        || moved.reply.equals("-REDIRECT " + node.endpoint()))
            .findFirst()
            .orElseThrow(() -> new AssertionError("a redirect leads nowhere: " + moved));
    owners.put(moved.key.slot(), owner);
    queue(moved.key, moved.command, owner, redirectsLeft);
    flush();
  }

  private long now() {
    return sim.clock().wallMillis();
  }
}
