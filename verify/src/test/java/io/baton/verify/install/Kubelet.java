package io.baton.verify.install;

import com.fasterxml.jackson.databind.JsonNode;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;

/**
 * Stands in for what Kubernetes runs on machines: the kubelet, cluster DNS and the Services' proxy,
 * and for the scheduler. Which pods there are, and when each goes, is up to the real control plane.
 */
final class Kubelet {
  private static final Duration PERIOD = Duration.ofMillis(500);
  private static final int MACHINES = 3;

  private final Machine machine;
  private final Map<String, Run> runs = new LinkedHashMap<>();
  private final Map<Endpoint, ServiceRelay> relays = new HashMap<>();
  private volatile boolean starting = true;
  private int scheduled;

  record Machine(ControlPlane api, PodNetwork network, RuntimeArchive archive, Path dir) {}

  private record Run(Pod pod, FutureTask<Void> end) {}

  Kubelet(Machine machine) {
    this.machine = machine;
  }

  /** Returns only by throwing what has gone wrong with a pod. */
  void run() throws Exception {
    while (true) {
      List<Run> fresh = new ArrayList<>();
      for (JsonNode manifest : machine.api.get("pods").path("items")) {
        reconcile(manifest).ifPresent(fresh::add);
      }
      for (Run run : runs.values().stream().filter(each -> each.end.isDone()).toList()) {
        run.end.get();
        runs.values().remove(run);
      }
      route();
      fresh.forEach(run -> Thread.ofPlatform().daemon().start(run.end));
      Thread.sleep(PERIOD);
    }
  }

  /** While this is off, new pods stay pending. */
  void setStarting(boolean on) {
    starting = on;
  }

  private Optional<Run> reconcile(JsonNode manifest) throws Exception {
    String id = manifest.at("/metadata/uid").asText();
    String name = manifest.at("/metadata/name").asText();
    boolean deleted = manifest.path("metadata").has("deletionTimestamp");
    Run run = runs.get(id);
    if (run != null && deleted) {
      run.pod.delete();
    } else if (run == null && !deleted && starting && !manifest.path("spec").has("nodeName")) {
      machine.api.send(
          "POST",
          "pods/" + name + "/binding",
          Map.of(
              "metadata",
              Map.of("name", name),
              "target",
              Map.of("name", "machine-" + scheduled++ % MACHINES)));
      var pod = new Pod(machine, machine.api.get("pods/" + name));
      runs.put(
          id,
          new Run(
              pod,
              new FutureTask<>(
                  () -> {
                    pod.run();
                    return null;
                  })));
      return Optional.of(runs.get(id));
    }
    return Optional.empty();
  }

  private void route() throws IOException, InterruptedException {
    List<Pod> pods = runs.values().stream().map(Run::pod).toList();
    Map<String, String> names = new TreeMap<>();
    for (JsonNode service : machine.api.get("services").path("items")) {
      String name =
          service.at("/metadata/name").asText()
              + "."
              + ControlPlane.NAMESPACE
              + ".svc.cluster.local";
      String address = service.at("/spec/clusterIP").asText();
      if (address.equals("None")) {
        pods.stream()
            .filter(pod -> pod.isNamedBy(service))
            .forEach(pod -> names.put(pod.name() + "." + name, pod.address()));
      } else {
        JsonNode port = service.at("/spec/ports/0");
        names.put(name, address);
        relayAt(new Endpoint(address, port.path("port").asInt()))
            .sendTo(
                pods.stream()
                    .filter(pod -> pod.isSelectedBy(service))
                    .map(pod -> new Endpoint(pod.address(), pod.port(port.path("targetPort"))))
                    .toList());
      }
    }
    machine.network.publish(names);
  }

  private ServiceRelay relayAt(Endpoint address) throws IOException, InterruptedException {
    if (!relays.containsKey(address)) {
      machine.network.addService(address.host());
      relays.put(address, new ServiceRelay(address));
    }
    return relays.get(address);
  }
}
