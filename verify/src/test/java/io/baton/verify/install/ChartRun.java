package io.baton.verify.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.net.Tls;
import io.baton.verify.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a release of the chart through its life, under checked load. It is the first process of its
 * namespaces, so all that it starts ends with it.
 */
final class ChartRun {
  private static final String DOMAIN = "." + ControlPlane.NAMESPACE + ".svc.cluster.local";

  private final Path chart;
  private final ControlPlane api;
  private final Kubelet kubelet;
  private final Path volumes;
  private final List<CheckedClient> clients = new ArrayList<>();

  private ChartRun(Path chart, ControlPlane api, Kubelet kubelet, Path volumes) {
    this.chart = chart;
    this.api = api;
    this.kubelet = kubelet;
    this.volumes = volumes;
  }

  /**
   * The arguments: a directory, the unpacked archive, the mode, the front's program, and whether to
   * use TLS.
   */
  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> fail(failure));
    Path dir = Path.of(arguments[0]);
    var archive = new RuntimeArchive(Path.of(arguments[1]));
    var network = new PodNetwork(Path.of(System.getProperty("jdk.net.hosts.file")));
    var api = new ControlPlane(dir);
    var kubelet = new Kubelet(new Kubelet.Machine(api, network, archive, dir));
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              try {
                kubelet.run();
              } catch (Exception e) {
                fail(e);
              }
            });
    var run = new ChartRun(archive.home().resolve("chart"), api, kubelet, dir.resolve("volumes"));
    run.play(
        arguments[2],
        arguments[3],
        Boolean.parseBoolean(arguments[4]) ? run.makeCertificate(dir) : null);
    Runtime.getRuntime().halt(0);
  }

  @SuppressWarnings("CatchAndPrintStackTrace")
  private static void fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private void play(String mode, String front, @Nullable Tls tls) throws Exception {
    boolean clustered = mode.equals("cluster");
    int nodes = clustered ? 6 : 2;

    // The hosts file has no caches to wait for.
    helm(
        "install",
        "mode="
            + mode
            + ",front.program="
            + front
            + ",dnsCacheSeconds=3,monitoring.grafana=true"
            + (tls == null ? "" : ",tls.existingSecret=certificate"),
        nodes);
    String password = ControlPlane.decode(api.get("secrets/baton").at("/data/password"));
    clients.add(CheckedClient.plain("baton" + DOMAIN, password, tls));
    if (clustered) {
      clients.add(CheckedClient.clustered("baton-seed" + DOMAIN, password, tls));
    }
    passed("installed");

    Map<String, String> installed = addresses();
    String more = clustered ? "shards=4" : "replicas=2";
    api.helm("upgrade", "baton", chart.toString(), "--reuse-values", "--set=" + more);
    helm(List.of("rollback", "baton"), nodes);
    passed("rolled a scale-out back before it had ended");

    helm("upgrade", more, clustered ? 8 : 3);
    assertThat(addresses()).containsAllEntriesOf(installed);
    passed("scaled out");

    Map<String, String> scaled = addresses();
    helm("upgrade", "podAnnotations.rollout=first", clustered ? 8 : 3);
    assertThat(addresses().values()).doesNotContainAnyElementsOf(scaled.values());
    passed("rolled out");

    helm("upgrade", clustered ? "shards=3" : "replicas=1", nodes);
    passed("scaled in");

    restartEverything();
    passed("restarted at new addresses");

    assertThatThrownBy(
            () ->
                helm(
                    "upgrade",
                    "front.program=proxy,mode=" + (clustered ? "group" : "cluster"),
                    nodes))
        .hasMessageContaining("mode cannot be changed");
    // Its Job succeeds only if the controllers have found each other and every node.
    helm("upgrade", "mode=" + mode, nodes);
    passed("applied again");

    loseVolumes("baton-node-0", "baton-controller-0");
    if (clustered) {
      helm("upgrade", "mode=" + mode, nodes);
    }
    awaitRollouts();
    passed("replaced a node's volume and a member's");

    loseVolumes("baton-controller-0", "baton-controller-1", "baton-controller-2");
    helm("upgrade", "mode=" + mode, nodes);
    passed("replaced all the controller's volumes");
  }

  private void loseVolumes(String... pods) throws Exception {
    kubelet.setStarting(false);
    for (String pod : pods) {
      deletePods(pod);
      Files.move(
          volumes.resolve("data-" + pod), Files.createTempDirectory(volumes, "lost").resolve(pod));
    }
    kubelet.setStarting(true);
  }

  /** Waits by itself, since kubectl can go on waiting for a successor that has the same name. */
  private void deletePods(String selection) throws Exception {
    api.kubectl("delete", "pods", selection, "--wait=false");
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(this::assertNoPodIsEnding);
  }

  private void assertNoPodIsEnding() throws Exception {
    assertThat(api.get("pods").findValues("deletionTimestamp")).isEmpty();
  }

  private void awaitRollouts() throws Exception {
    for (String owner :
        List.of(
            "statefulset/baton-node", "statefulset/baton-controller", "deployment/baton-front")) {
      api.kubectl("rollout", "status", owner, "--timeout=5m");
    }
  }

  private void helm(String verb, String values, int nodes) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(verb, "baton", chart.toString(), "--set=" + values));
    if (verb.equals("upgrade")) {
      command.add("--reuse-values");
    }
    helm(command, nodes);
  }

  private void helm(List<String> command, int nodes) throws Exception {
    api.helm(
        Stream.concat(command.stream(), Stream.of("--wait", "--wait-for-jobs", "--timeout=10m"))
            .toArray(String[]::new));
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              assertThat(addresses().keySet())
                  .filteredOn(pod -> pod.startsWith("baton-node-"))
                  .hasSize(nodes);
              assertNoPodIsEnding();
            });
  }

  private void restartEverything() throws Exception {
    Map<String, String> before = addresses();
    clients.forEach(CheckedClient::expectOutage);
    kubelet.setStarting(false);
    deletePods("--all");
    kubelet.setStarting(true);
    awaitRollouts();
    assertThat(addresses().values())
        .hasSameSizeAs(before.values())
        .doesNotContainAnyElementsOf(before.values());
  }

  /** Those of the pods that keep running, by name. */
  private Map<String, String> addresses() throws Exception {
    return api.get("pods")
        .path("items")
        .valueStream()
        .filter(pod -> pod.at("/spec/restartPolicy").asText().equals("Always"))
        .collect(
            Collectors.toMap(
                pod -> pod.at("/metadata/name").asText(), pod -> pod.at("/status/podIP").asText()));
  }

  private void passed(String step) {
    clients.forEach(CheckedClient::awaitCleanLap);
    System.out.println(Instant.now() + " " + step + " " + clients);
  }

  /** One for the names that the guide lists. Gives a client's side. */
  private Tls makeCertificate(Path dir) throws Exception {
    var authority = new Certificates(dir);
    Tls.Identity identity =
        authority.issueFor(
            "baton",
            Stream.of(
                    "baton", "baton-seed", "baton-controller", "*.baton-node", "*.baton-controller")
                .map(name -> name + DOMAIN)
                .toList());
    api.kubectl(
        "create",
        "secret",
        "generic",
        "certificate",
        "--from-file=tls.crt=" + identity.certificate(),
        "--from-file=tls.key=" + identity.key(),
        "--from-file=ca.crt=" + authority.authority());
    return Tls.load(null, List.of(authority.authority()));
  }
}
