package io.baton.doctor;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Finding.Kind;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each risk to availability, planted alone. */
class AvailabilityTest {
  @AutoClose private final Servers servers;

  AvailabilityTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void slotsWithoutAnOwner() throws Exception {
    Ward ward = healthy();
    for (Endpoint node : ward.all()) {
      eventually(() -> servers.connect(node).call("CLUSTER", "DELSLOTS", "7"));
    }

    assertThat(ward.awaitFindings(Kind.UNCOVERED_SLOTS))
        .contains("the slots 7, so the whole cluster");
  }

  @Test
  void aSlotThatWasLeftOpen() throws Exception {
    Ward ward = healthy();
    ward.primary(1).require("CLUSTER", "SETSLOT", "7", "IMPORTING", ward.id(ward.primaries.get(0)));

    assertThat(ward.awaitFindings(Kind.STUCK_MIGRATION))
        .contains("Slot 7 is importing", "--cluster fix");
  }

  @Test
  void aMoveThatGetsNowhere() throws Exception {
    Ward ward = healthy();
    RespClient source = ward.primary(0);
    source.require("SET", "{b}large", "v".repeat(1 << 20));
    ward.configureAll("cluster-node-timeout", "4000");
    source.require("CONFIG", "SET", "slot-migration-max-bandwidth", "1");
    source.require(
        "CLUSTER",
        "MIGRATESLOTS",
        "SLOTSRANGE",
        "3300",
        "3300",
        "NODE",
        ward.id(ward.primaries.get(1)));

    assertThat(ward.awaitFindings(Kind.STUCK_MIGRATION)).contains("of the slots 3300-3300");
  }

  @Test
  void aShardWithoutAnElectableReplicaAndWhatFullCoverageMakesOfIt() throws Exception {
    Ward ward = healthy();
    servers
        .connect(ward.replicas.get(1))
        .require("CONFIG", "SET", "cluster-replica-no-failover", "yes");

    assertThat(ward.awaitFindings(Kind.NO_ELECTABLE_REPLICA, Kind.FULL_COVERAGE))
        .contains("Nothing could replace " + ward.primaries.get(1), "stops all 3 shards");
    ward.configureAll("cluster-require-full-coverage", "no");
    assertThat(ward.awaitFindings(Kind.NO_ELECTABLE_REPLICA))
        .contains("cluster-replica-no-failover yes");
  }

  @Test
  void tooFewPrimariesToElect() throws Exception {
    assertThat(new Ward(servers, "baton", 2).awaitFindings(Kind.TOO_FEW_VOTERS)).contains("three");
  }

  @Test
  void anUnreachableNode() throws Exception {
    Ward ward = healthy();
    servers.kill(ward.primaries.getLast());

    assertThat(ward.awaitFindings(Kind.UNCOVERED_SLOTS, Kind.UNREACHABLE_NODE))
        .contains(ward.primaries.getLast() + " could not");
    assertThat(Doctor.examine(ward.primaries.getLast(), Duration.ZERO).findings())
        .singleElement()
        .asString()
        .contains("UNREACHABLE_NODE");
  }

  private Ward healthy() throws IOException {
    Ward ward = new Ward(servers, "baton", 3);
    ward.awaitFindings();
    return ward;
  }
}
