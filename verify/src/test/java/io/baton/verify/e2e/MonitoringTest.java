package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalController;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Prometheus and {@code baton doctor} get from each kind of process. */
class MonitoringTest {
  @AutoClose private final Servers servers;
  @AutoClose private final HttpClient http = HttpClient.newHttpClient();
  private final Path dir;

  MonitoringTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void nodesAndTheControllerTellOfCommandsHoldsLagAndTheBus() throws Exception {
    int port = Servers.freeEndpoint().port();
    List<Endpoint> nodes =
        new ArrayList<>(
            List.of(servers.baton("--cluster-enabled", "yes", "--http-port", "" + port)));
    while (nodes.size() < 4) {
      nodes.add(servers.baton("--cluster-enabled", "yes"));
    }
    try (var controller =
        LocalController.start(dir.resolve("controller"), Servers.freeEndpoint().port())) {
      PrintWriter silent = new PrintWriter(Writer.nullWriter());
      controller.require(
          new Request.Create(nodes.stream().map(Endpoint::toString).toList(), 1), silent);
      servers.connect(nodes.getFirst()).require("SET", "{b}\"}\n", "v");
      controller.require(new Request.Move(SlotSet.of(0), nodes.get(1).toString()), silent);

      assertThat(get(port, "/metrics"))
          .contains(
              "baton_commands_total{command=\"set\"} 1.0",
              "baton_command_duration_seconds_bucket{command=\"set\",le=\"+Inf\"} 1",
              "baton_keys 1.0",
              "baton_slots 8191.0",
              "baton_replication_lag_bytes{replica=\"127.0.0.1:")
          .containsPattern("baton_hold_duration_seconds_count [1-9]")
          .containsPattern("baton_memory_used_bytes [1-9]")
          .containsPattern("baton_bus_bytes_total\\{direction=\"sent\",type=\"ping\"} [1-9]")
          .doesNotContain("{b}");
      assertThat(get(controller.address().port(), "/health")).isEqualTo("leading\n");
      assertThat(get(controller.address().port(), "/metrics"))
          .contains("baton_controller_leader 1.0", "baton_controller_jobs{state=\"succeeded\"} 2.0")
          .contains("baton_controller_replication_lag_bytes{");
      // The rest come from replicas, TLS, synchronous mode, and proxies or gateways.
      assertThat(get(port, "/metrics") + get(controller.address().port(), "/metrics"))
          .contains(
              shippedNames()
                  .filter(
                      name ->
                          !name.matches(
                              "baton_(replication_link_up|certificate_.*|sync_replicas|proxy_.*|gateway_.*)"))
                  .toArray(String[]::new));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "proxy --seed, baton_proxy_node_duration_seconds_count 1",
    "gateway --seed, baton_gateway_draining_connections 0.0"
  })
  void theProxyAndTheGatewayTellOfTheirConnections(String command, String metric) throws Exception {
    Endpoint node = servers.baton();
    Endpoint front = Servers.freeEndpoint();
    int port = Servers.freeEndpoint().port();
    String[] words = command.split(" ", -1);
    try (var _ =
        new Invocation(
            dir, words[0], words[1], node, "--port", front.port(), "--http-port", port)) {
      eventually(() -> get(port, "/health"));
      eventually(() -> servers.connect(front).require("SET", "k", "v"));

      assertThat(get(port, "/metrics")).contains(metric, "baton_" + words[0] + "_connections 1.0");
    }
  }

  @Test
  void theDoctorsExitCodeTellsHealthyFromUnhealthy() throws Exception {
    Endpoint node = servers.baton();
    assertThat(new Invocation(dir, "doctor", node).end(0)).contains("Findings: none");
    servers.connect(node).require("SET", "\033[2Jé", "v".repeat(9 << 20));

    assertThat(new Invocation(dir, "doctor", node).end(1))
        .contains("BIG KEY", "\"\\x1b[2J\\xc3\\xa9\"");
    assertThat(new Invocation(dir, "doctor", node, "--json").end(1))
        .contains("\"kind\" : \"big_key\"", "\\\\x1b[2J");
  }

  /** The metrics that the alert rules and the Grafana dashboard ask for. */
  private static Stream<String> shippedNames() throws IOException {
    String both =
        Files.readString(AlertRulesTest.FILES.resolve("prometheus-rules.yml"))
            + Files.readString(AlertRulesTest.FILES.resolve("grafana-dashboard.json"));
    return Pattern.compile("baton_\\w+").matcher(both).results().map(name -> name.group());
  }

  private String get(int port, String path) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create("http://" + Ports.HOST + ":" + port + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
