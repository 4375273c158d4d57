package io.baton.controller.sim;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.Machine;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A simulated controller, the nodes that it is given, and a client that checks every reply. */
final class Stage implements AutoCloseable {
  static final int NODE_TIMEOUT_MILLIS = 2000;

  private static final int COUNTERS = 12;
  private static final long JOB_LIMIT_MILLIS = 1_000_000;

  final Simulation sim;
  final SimController controller;

  private final ClientMachine app;
  private final Map<String, SimNode> nodes = new LinkedHashMap<>();
  private final Map<String, SimClient> connections = new HashMap<>();
  private final List<String> complaints = new ArrayList<>();
  private final long[] counts = new long[COUNTERS];
  private boolean loaded;
  private int busyCounters;

  Stage(long seed) {
    sim = new Simulation(seed, Set.of());
    controller = new SimController(sim, "controller");
    app = sim.clientMachine("app");
    controller.readLog(
        line -> {
          if (line.contains("a fault in the controller")) {
            complaints.add(line);
          }
        });
  }

  /** Starts an empty node, and gives its address. */
  String newNode(String... settings) {
    SimNode node =
        sim.node(
            "n" + nodes.size(), "cluster-enabled yes", "repl-diskless-sync-delay 0", "save ''");
    node.configure("cluster-node-timeout " + NODE_TIMEOUT_MILLIS).configure(settings).start();
    nodes.put(node.endpoint().toString(), node);
    return node.endpoint().toString();
  }

  /** Starts an empty node that goes by a host name, and gives that with its port. */
  String newNamedNode(String host, String... settings) {
    SimNode node = node(newNode(settings));
    node.takeName(host);
    node.run("CONFIG SET cluster-announce-hostname", host);
    node.configure("cluster-announce-hostname " + host);
    nodes.put(host + ":" + Machine.PORT, node);
    return host + ":" + Machine.PORT;
  }

  SimNode node(String address) {
    return nodes.get(address);
  }

  /** Gives the nodes, primaries first. */
  List<String> create(int shards, int replicas) {
    List<String> all = Stream.generate(this::newNode).limit(shards * (1L + replicas)).toList();
    succeed(new Request.Create(all, replicas));
    sim.runFor(200); // By then the replicas are in sync.
    return all;
  }

  Plan plan(Request request) {
    return controller.ask(coordinator -> coordinator.plan(request));
  }

  long start(Request request, Pace pace) {
    Plan plan = plan(request);
    return controller.ask(coordinator -> coordinator.start(plan.id(), pace)).id();
  }

  Job job(long id) {
    return controller.ask(coordinator -> completedFuture(coordinator.job(id)));
  }

  Job awaitEnd(long id) {
    long began = sim.clock().millis();
    while (!controller.isUp() || job(id).isOpen()) {
      assertThat(sim.clock().millis() - began).as("the job is stuck").isLessThan(JOB_LIMIT_MILLIS);
      sim.runFor(5 + (sim.clock().millis() - began) / 8);
    }
    assertThat(complaints).isEmpty();
    return job(id);
  }

  Job succeed(Request request) {
    Job job = awaitEnd(start(request, Pace.DEFAULT));
    assertThat(job.state()).as(job.message()).isEqualTo(Job.Phase.SUCCEEDED);
    return job;
  }

  /** Runs one job after another, as {@code baton cluster apply} does. */
  void apply(Request.Apply wanted) {
    for (int jobs = 0; !plan(wanted).steps().isEmpty(); jobs++) {
      assertThat(jobs).isLessThan(20);
      succeed(wanted);
    }
  }

  /** Runs a command on the node that serves its key. */
  String call(String command, Object... arguments) {
    for (SimNode node : nodes.values()) {
      String reply = node.isServing() ? node.call(command, arguments) : "-";
      if (!reply.startsWith("-")) {
        return reply;
      }
    }
    throw new AssertionError("no node took " + command);
  }

  void fill(String prefix, int keys, int valueBytes) {
    IntStream.range(0, keys).forEach(i -> call("SET", prefix + i, "v".repeat(valueBytes)));
  }

  /** What the node itself claims. */
  SlotSet slots(String address) {
    return self(address).slots();
  }

  boolean isPrimary(String address) {
    return self(address).isPrimary();
  }

  int knownNodes(String address) {
    return (int) node(address).call("CLUSTER NODES").lines().count();
  }

  private NodeView self(String address) {
    return TopologyView.parse(node(address).call("CLUSTER NODES"), node(address).endpoint())
        .myself();
  }

  /** Counts up in keys all over the slots, following MOVED and nothing else. */
  void startLoad(String address) {
    loaded = true;
    busyCounters = COUNTERS;
    IntStream.range(0, COUNTERS).forEach(counter -> increment(counter, address));
  }

  void finishLoad() {
    loaded = false;
    sim.runUntil("the client has its replies", () -> busyCounters == 0);
    assertThat(complaints).isEmpty();
    IntStream.range(0, COUNTERS)
        .forEach(i -> assertThat(call("GET", "counter" + i)).isEqualTo("" + counts[i]));
  }

  private void increment(int counter, String address) {
    SimClient client = connections.computeIfAbsent(address, _ -> app.connect(node(address)));
    Answer answer = client.send("INCR", "counter" + counter);
    answer.whenDone(() -> answered(counter, address, answer.text()));
  }

  private void answered(int counter, String address, String reply) {
    if (reply.startsWith("-MOVED")) {
      increment(counter, reply.substring(reply.lastIndexOf(' ') + 1));
    } else if (!reply.equals("" + ++counts[counter])) {
      complaints.add("counter" + counter + " should be " + counts[counter] + " but got " + reply);
      busyCounters--;
    } else if (loaded) {
      long pauseMicros = sim.random().nextLong(1000 * Math.min(counts[counter], 300));
      sim.afterMicros(pauseMicros, () -> increment(counter, address));
    } else {
      busyCounters--;
    }
  }

  /** Every slot has one owner among these nodes, on which all agree, and no move is open. */
  void assertCalm(List<String> members) {
    sim.pollUntil(
        "no move is open",
        () ->
            members.stream()
                .allMatch(member -> node(member).call("CLUSTER SLOTSTATUS").equals("[]")));
    assertThat(members.stream().mapToInt(member -> slots(member).size()).sum())
        .isEqualTo(KeySlot.COUNT);
    assertThat(members.stream().map(this::slots).reduce(SlotSet::union)).contains(SlotSet.ALL);
    assertThat(members).allMatch(member -> knownNodes(member) == members.size());
  }

  @Override
  public void close() {
    sim.close();
  }
}
