package io.baton.verify.install;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * Runs one pod's container as its spec says: command, variables, volumes, probe, hook and grace
 * period.
 */
final class Pod {
  private static final int ENDED_BY_SIGTERM = 143;

  private final Kubelet.Machine machine;
  private final JsonNode manifest;
  private final JsonNode container;
  private final String address;
  private final Path dir;
  private final CountDownLatch deleted = new CountDownLatch(1);
  private volatile boolean ready;

  Pod(Kubelet.Machine machine, JsonNode manifest) throws IOException, InterruptedException {
    this.machine = machine;
    this.manifest = manifest;
    container = manifest.at("/spec/containers/0");
    address = machine.network().attach();
    dir = Files.createDirectories(machine.dir().resolve("pods/" + name() + "@" + address));
  }

  String name() {
    return manifest.at("/metadata/name").asText();
  }

  String address() {
    return address;
  }

  /** Whether the Service gives it a name. */
  boolean isNamedBy(JsonNode service) {
    return manifest.at("/spec/subdomain").equals(service.at("/metadata/name"))
        && isSelectedBy(service);
  }

  boolean isSelectedBy(JsonNode service) {
    return service
            .at("/spec/selector")
            .propertyStream()
            .allMatch(
                label ->
                    manifest.at("/metadata/labels").path(label.getKey()).equals(label.getValue()))
        && (service.at("/spec/publishNotReadyAddresses").asBoolean()
            || (ready && deleted.getCount() > 0));
  }

  int port(JsonNode name) {
    return container
        .path("ports")
        .valueStream()
        .filter(port -> port.path("name").equals(name))
        .findFirst()
        .orElseThrow()
        .path("containerPort")
        .asInt();
  }

  void delete() {
    deleted.countDown();
  }

  /**
   * Returns once its process has ended. Throws if its process fails, exceeds its memory, or has to
   * be killed.
   */
  void run() throws Exception {
    Process process =
        new ProcessBuilder(
                PodNetwork.at(
                    address,
                    machine.archive().confine(sandbox(), words(container.path("command")))))
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    report("Running");
    JsonNode probe = container.path("readinessProbe");
    var _ = deleted.await(probe.path("initialDelaySeconds").asInt(), SECONDS);
    for (int failures = 0;
        process.isAlive() && !deleted.await(probe.path("periodSeconds").asInt(1), SECONDS); ) {
      requireWithinLimit(process);
      failures = probe.isMissingNode() || passes(probe) ? 0 : failures + 1;
      boolean readyNow =
          failures == 0 || (ready && failures < probe.path("failureThreshold").asInt());
      if (readyNow != ready) {
        ready = readyNow;
        report("Running");
      }
    }
    boolean ofJob = !manifest.at("/spec/restartPolicy").asText().equals("Always");
    boolean stopped = process.isAlive();
    if (stopped) {
      stop(process);
    } else {
      assertThat(ofJob).as("%s may end by itself", dir).isTrue();
    }
    assertThat(process.exitValue())
        .as("the exit code of %s", dir)
        .isEqualTo(ofJob && stopped ? ENDED_BY_SIGTERM : 0);
    ready = false;
    machine.network().detach(address);
    report("Succeeded");
    if (deleted.getCount() == 0) {
      machine.api().send("DELETE", "pods/" + name(), Map.of("gracePeriodSeconds", 0));
    }
  }

  private void stop(Process process) throws InterruptedException {
    Duration hook = Duration.ofSeconds(container.at("/lifecycle/preStop/sleep/seconds").asInt());
    Thread.sleep(hook);
    RuntimeArchive.terminate(process);
    Duration grace = Duration.ofSeconds(manifest.at("/spec/terminationGracePeriodSeconds").asInt());
    assertThat(process.waitFor(grace.minus(hook))).as("%s stops in time", dir).isTrue();
  }

  private List<String> sandbox() throws IOException, InterruptedException {
    List<String> options =
        new ArrayList<>(List.of("--ro-bind", machine.network().hosts().toString(), "/etc/hosts"));
    for (JsonNode mount : container.path("volumeMounts")) {
      JsonNode volume =
          manifest
              .at("/spec/volumes")
              .valueStream()
              .filter(each -> each.path("name").equals(mount.path("name")))
              .findFirst()
              .orElseThrow();
      options.addAll(
          List.of(
              mount.path("readOnly").asBoolean() ? "--ro-bind" : "--bind",
              fill(volume).toString(),
              mount.path("mountPath").asText()));
    }
    for (JsonNode variable : container.path("env")) {
      options.addAll(List.of("--setenv", variable.path("name").asText(), valueOf(variable)));
    }
    return options;
  }

  private Path fill(JsonNode volume) throws IOException, InterruptedException {
    if (volume.has("persistentVolumeClaim")) {
      return Files.createDirectories(
          machine
              .dir()
              .resolve("volumes/" + volume.at("/persistentVolumeClaim/claimName").asText()));
    }
    Path files = Files.createDirectory(dir.resolve(volume.path("name").asText()));
    if (!volume.has("emptyDir")) {
      boolean secret = volume.has("secret");
      String source =
          secret
              ? "secrets/" + volume.at("/secret/secretName").asText()
              : "configmaps/" + volume.at("/configMap/name").asText();
      for (Map.Entry<String, JsonNode> file : machine.api().get(source).path("data").properties()) {
        Files.writeString(
            files.resolve(file.getKey()),
            secret ? ControlPlane.decode(file.getValue()) : file.getValue().asText());
      }
    }
    return files;
  }

  private String valueOf(JsonNode variable) {
    String field = variable.at("/valueFrom/fieldRef/fieldPath").asText();
    return switch (field) {
      case "" -> variable.path("value").asText();
      case "status.podIP" -> address;
      case "metadata.name", "spec.nodeName" -> manifest.at("/" + field.replace('.', '/')).asText();
      default ->
          manifest
              .at("/metadata/labels")
              .path(field.replaceAll("metadata.labels\\['(.*)']", "$1"))
              .asText();
    };
  }

  /** Like a kubelet, it checks no certificate. */
  private boolean passes(JsonNode probe) throws InterruptedException {
    JsonNode get = probe.path("httpGet");
    String url =
        "%s://%s:%d%s"
            .formatted(
                get.path("scheme").asText(),
                address,
                port(get.path("port")),
                get.path("path").asText());
    try {
      Tool.run(
          List.of(
              "curl",
              "--noproxy",
              "*",
              "--fail",
              "--insecure",
              "--max-time",
              probe.path("timeoutSeconds").asText(),
              url));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void requireWithinLimit(Process process) {
    String limit = container.at("/resources/limits/memory").asText();
    long kilobytes =
        Long.parseLong(limit.replaceAll("[MG]i", "")) << (limit.endsWith("Gi") ? 20 : 10);
    assertThat(process.descendants().mapToLong(Pod::residentKilobytes).sum())
        .as("the memory of %s, in KB", dir)
        .isLessThan(kilobytes);
  }

  private static long residentKilobytes(ProcessHandle process) {
    try {
      return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  private void report(String phase) throws IOException, InterruptedException {
    Map<String, String> condition =
        Map.of(
            "type",
            "Ready",
            "status",
            ready ? "True" : "False",
            "lastTransitionTime",
            Instant.now().toString());
    machine
        .api()
        .send(
            "PATCH",
            "pods/" + name() + "/status",
            Map.of(
                "status",
                Map.of("phase", phase, "podIP", address, "conditions", List.of(condition))));
  }

  private static List<String> words(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).toList();
  }
}
