package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.controller.ControllerOptions;
import io.baton.controller.ControllerServer;
import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import io.baton.server.BatonServer;
import io.baton.server.Configuration;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.helpers.NOPLogger;

/** Members of a controller and a node, on real sockets and disks but all in this JVM. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ControllerGroupTest {
  private static final int ENTRIES_PER_SNAPSHOT = 8;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path dir;
  private final Map<Endpoint, ControllerServer> running = new LinkedHashMap<>();
  private List<Endpoint> addresses;
  private BatonServer node;
  private String nodeName;
  private String token = "";

  @BeforeEach
  void startNode() throws Exception {
    addresses =
        Ports.free(5).stream().map(ports -> new Endpoint(Ports.HOST, ports.client())).toList();
    nodeName = addresses.getLast().toString();
    String port = "" + addresses.getLast().port();
    node =
        BatonServer.start(
            Configuration.fromArguments(
                List.of(
                    "--bind",
                    Ports.HOST,
                    "--port",
                    port,
                    "--dir",
                    dir.toString(),
                    "--cluster-enabled=yes",
                    "--loglevel=nothing")));
    node.awaitReady();
  }

  @AfterEach
  void stopAll() {
    running.values().forEach(ControllerServer::close);
    node.close();
  }

  @Test
  void aLoneControllerKeepsItsStateWhereverItIsRestartedAndCanBeJoined() throws Exception {
    Endpoint first = addresses.get(0);
    start(first, "lone", List.of(), null);
    run(first, new Request.Create(List.of(nodeName), 0));
    setThreshold(first, 31);
    assertThatThrownBy(() -> start(addresses.get(1), "lone", List.of(), null))
        .hasMessageContaining("cannot open the log");
    stop(first);

    Endpoint moved = addresses.get(1);
    start(moved, "lone", List.of(), null);
    setThreshold(moved, 32);
    start(addresses.get(2), "second", List.of(), moved);
    try (var client = client(addresses.get(2), PATIENCE)) {
      assertThat(client.jobs()).hasSize(3);
      assertThat(client.group().members())
          .extracting(ControllerGroup.Peer::address)
          .containsExactlyInAnyOrder(moved, addresses.get(2));
      assertThat(client.removeMember(moved).members()).hasSize(1);
    }
    stop(moved);
    assertThat(setThreshold(addresses.get(2), 33).id()).isEqualTo(4);
  }

  @Test
  @Tag("long")
  void threeMembersOutliveOneReplaceItFromASnapshotAndRefuseChangesWithoutAQuorum()
      throws Exception {
    List<Endpoint> peers = addresses.subList(0, 3);
    for (Endpoint peer : peers) {
      start(peer, "first" + peer.port(), peers, null);
    }
    run(peers.getFirst(), new Request.Create(List.of(nodeName), 0));
    for (Endpoint peer : peers) {
      setThreshold(peer, 30 + peers.indexOf(peer));
    }
    Endpoint lost;
    try (var client = client(peers.getFirst(), PATIENCE)) {
      lost = client.group().leader();
    }
    List<Endpoint> others = peers.stream().filter(peer -> !peer.equals(lost)).toList();
    stop(lost);
    setThreshold(others.getFirst(), 40);

    start(lost, "replacement", peers, null);
    try (Stream<Path> files = Files.walk(dir.resolve("replacement"))) {
      assertThat(files).anyMatch(file -> file.getFileName().toString().startsWith("snapshot."));
    }
    stop(others.getFirst());
    assertThat(setThreshold(lost, 41).id()).isEqualTo(6);

    stop(others.getLast());
    try (var client = client(lost, Duration.ZERO)) {
      var request = new Request.AutoRebalance(false, null, null, null);
      assertThatThrownBy(() -> client.start(client.plan(request), Pace.DEFAULT))
          .isInstanceOf(Refusal.class)
          .hasMessageContaining("quorum");
      assertThat(client.status().shards()).hasSize(1);
    }
    start(others.getLast(), "first" + others.getLast().port(), peers, null);
    assertThat(setThreshold(lost, 42).id()).isEqualTo(7);
  }

  @Test
  void badRequestsAreRefusedWithTheirCause() throws Exception {
    Endpoint address = addresses.getFirst();
    start(address, "lone", List.of(), null);
    assertThat(post(address, "/v1/plans", "{\"operation\":\"drain\"}"))
        .startsWith("400")
        .contains("'node' needs a value");
    assertThat(post(address, "/v1/plans", " ".repeat((1 << 20) + 1)))
        .startsWith("400")
        .contains("may have");
    assertThat(post(address, "/v2/plans", "{}")).startsWith("404");
    assertThat(post(address, "/v1/plans", "{}", "Origin", "http://example.com")).startsWith("401");
    run(address, new Request.Create(List.of(nodeName), 0));
    assertThat(post(address, "/v1/jobs", "{\"plan\":\"x\"}"))
        .startsWith("409")
        .contains("stale_plan");
    assertThat(post(address, "/v1/jobs/9/cancel", "")).startsWith("404").contains("no job 9");
  }

  @Test
  void aTokenIsRequiredBeyondLoopbackAndThenChecked() throws Exception {
    Endpoint address = addresses.getFirst();
    var open =
        new ControllerOptions(
            dir.resolve("open"), "0.0.0.0", address.port(), List.of(), null, "", 8);
    assertThatThrownBy(() -> ControllerServer.start(open, NOPLogger.NOP_LOGGER))
        .hasMessageContaining("needs a token");
    assertThat(open.dir()).doesNotExist();

    token = "secret";
    start(address, "lone", List.of(), null);
    assertThat(post(address, "/v1/plans", "{}")).startsWith("401");
    assertThat(post(address, "/v1/plans", "{}", "Authorization", "Bearer secrets"))
        .startsWith("401");
    run(address, new Request.Create(List.of(nodeName), 0));
  }

  @Test
  void aDirectoryOfANewerReleaseIsRefused() throws Exception {
    Files.writeString(
        Files.createDirectory(dir.resolve("newer")).resolve("member.json"), "{\"version\":9}");
    assertThatThrownBy(() -> start(addresses.getFirst(), "newer", List.of(), null))
        .hasMessageContainingAll("member.json", "version 9");
  }

  private void start(Endpoint address, String name, List<Endpoint> peers, Endpoint join)
      throws Exception {
    var options =
        new ControllerOptions(
            dir.resolve(name),
            address.host(),
            address.port(),
            peers,
            join,
            token,
            ENTRIES_PER_SNAPSHOT);
    running.put(address, ControllerServer.start(options, NOPLogger.NOP_LOGGER));
  }

  private void stop(Endpoint address) {
    running.remove(address).close();
  }

  private ControllerClient client(Endpoint member, Duration patience) {
    return new ControllerClient(List.of(member), token, patience);
  }

  private Job setThreshold(Endpoint member, int percent) throws Exception {
    Job job = run(member, new Request.AutoRebalance(true, null, percent, null));
    try (var client = client(member, PATIENCE)) {
      assertThat(client.status().autoRebalance().thresholdPercent()).isEqualTo(percent);
    }
    return job;
  }

  private Job run(Endpoint member, Request request) throws Exception {
    try (var client = client(member, PATIENCE)) {
      long id = client.start(client.plan(request), Pace.DEFAULT).id();
      Job job =
          await()
              .atMost(PATIENCE)
              .pollInterval(Duration.ofMillis(10))
              .until(() -> client.job(id), latest -> !latest.isOpen());
      assertThat(job.state()).as(job.message()).isEqualTo(Job.Phase.SUCCEEDED);
      return job;
    }
  }

  private static String post(Endpoint member, String path, String body, String... header)
      throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://" + member + path))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (header.length > 0) {
      request.headers(header);
    }
    try (var http = HttpClient.newHttpClient()) {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return response.statusCode() + " " + response.body();
    }
  }
}
