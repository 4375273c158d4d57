package io.baton.verify.e2e;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.Job;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** The members of a controller as child processes, and {@code baton cluster} to talk to them. */
final class Controllers implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path dir;
  private final List<Endpoint> addresses;
  private final Map<Endpoint, Process> processes = new HashMap<>();
  private final ControllerClient client;

  Controllers(Path dir, int members) throws IOException {
    this.dir = dir;
    addresses =
        Ports.free(members).stream()
            .map(ports -> new Endpoint(Ports.HOST, ports.client()))
            .toList();
    client = new ControllerClient(addresses, "", PATIENCE);
    for (Endpoint address : addresses) {
      start(address);
    }
  }

  ControllerClient client() {
    return client;
  }

  /** Runs {@code baton cluster}, which must succeed, and gives what it printed. */
  String cluster(String arguments) throws IOException, InterruptedException {
    client.group();
    return Tool.run(Programs.baton("cluster " + arguments + " --controller " + allAddresses()));
  }

  /** Waits for a job, the latest, to reach a state. */
  Job awaitLatestJob(Predicate<Job> condition) throws IOException, InterruptedException {
    long id = client.jobs().stream().mapToLong(Job.Summary::id).max().orElseThrow();
    return await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .until(() -> client.job(id), condition);
  }

  /** A running member, and one that does not lead if there is such. */
  Endpoint follower() throws IOException, InterruptedException {
    Endpoint leader = client.group().leader();
    return processes.keySet().stream()
        .min(Comparator.comparing(member -> member.equals(leader)))
        .orElseThrow();
  }

  /** Sends the leader SIGKILL, and gives its address. */
  Endpoint killLeader() {
    Endpoint leader =
        await().atMost(PATIENCE).until(() -> client.group().leader(), Objects::nonNull);
    processes.remove(leader).destroyForcibly().onExit().join();
    return leader;
  }

  void start(Endpoint member) throws IOException {
    String name = "controller-" + member.port();
    String peers = addresses.size() > 1 ? " --peers " + allAddresses() : "";
    var command = Programs.baton("controller --port " + member.port() + peers + " --dir " + name);
    processes.put(
        member,
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(dir.resolve(name + ".log").toFile()))
            .start());
  }

  private String allAddresses() {
    return addresses.stream().map(Endpoint::toString).collect(joining(","));
  }

  @Override
  public void close() {
    client.close();
    processes.values().forEach(process -> process.destroyForcibly().onExit().join());
  }
}
