package io.baton.doctor;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Finding.Kind;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A healthy cluster of shards with one replica each, in which a test plants a fault. */
final class Ward {
  final List<Endpoint> primaries;
  final List<Endpoint> replicas = new ArrayList<>();
  private final Servers servers;

  Ward(Servers servers, String program, int shards) throws IOException {
    this.servers = servers;
    String[] directives = {"--cluster-enabled", "yes", "--cluster-allow-replica-migration", "no"};
    List<Endpoint> nodes = servers.cluster(program, shards, 1, directives);
    primaries = nodes.subList(0, shards);
    replicas.addAll(nodes.subList(shards, nodes.size()));
  }

  List<Endpoint> all() {
    return Stream.concat(primaries.stream(), replicas.stream()).toList();
  }

  RespClient primary(int shard) throws IOException {
    return servers.connect(primaries.get(shard));
  }

  String id(Endpoint node) throws IOException {
    return servers.connect(node).require("CLUSTER", "MYID").asText();
  }

  void configureAll(String directive, String value) throws IOException {
    for (Endpoint node : all()) {
      servers.connect(node).require("CONFIG", "SET", directive, value);
    }
  }

  /** Waits until the doctor finds these and nothing else, and gives their texts. */
  String awaitFindings(Kind... kinds) {
    List<Finding> found = new ArrayList<>();
    eventually(
        () -> {
          found.clear();
          found.addAll(Doctor.examine(primaries.getFirst(), Duration.ofMinutes(1)).findings());
          assertThat(found).as("%s", found).extracting(Finding::kind).containsExactly(kinds);
        });
    return found.stream()
        .map(f -> f.evidence() + " " + f.remedy())
        .collect(Collectors.joining("\n"));
  }
}
