package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A live Valkey cluster becomes a Baton cluster, node by node. */
class ConversionTest {
  private static final int SHARDS = 3;
  private static final String[] DIRECTIVES = {"--save", "", "--repl-diskless-sync-delay", "0"};

  @TempDir Path dir;

  @Test
  void clientsNoticeNothingAndAValkeyNodeCanTakeItsShardBack() throws Exception {
    try (var valkeys =
            LocalCluster.start(Programs.server("valkey-server"), dir, SHARDS, 0, DIRECTIVES);
        var batons = new LocalCluster(ServerProgram.baton(), dir, List.of(DIRECTIVES))) {
      List<NodeProcess> old = valkeys.nodes();
      List<NodeProcess> successors = batons.startNodes(Ports.free(SHARDS));
      List<NodeProcess> all = Stream.concat(old.stream(), successors.stream()).toList();
      StockClient client =
          StockClient.connect(StockClient.Library.JEDIS, old.getFirst().endpoint());
      try (var traffic = new CheckedTraffic(client)) {
        traffic.awaitFullLap();
        batons.form(all, SHARDS);
        // The later elections need the votes of the Baton primaries.
        for (NodeProcess next :
            List.of(
                successors.get(0),
                successors.get(1),
                old.get(0),
                successors.get(2),
                old.get(1),
                successors.get(0),
                successors.get(1))) {
          next.require("CLUSTER", "FAILOVER");
          eventually(() -> assertThat(next.self().isReplica()).as("%s", next).isFalse());
          batons.awaitSettled(all);
          traffic.awaitFullLap();
        }
        for (NodeProcess valkey : old) {
          assertThat(valkey.info("stats")).containsEntry("sync_full", "1");
          String id = valkey.id();
          valkey.stop();
          for (NodeProcess successor : successors) {
            successor.require("CLUSTER", "FORGET", id);
          }
        }
        batons.awaitSettled(successors);
        traffic.awaitFullLap();
      }

      long keys = 0;
      for (NodeProcess successor : successors) {
        keys += successor.require("DBSIZE").asLong();
        assertThat(successor.info("stats")).containsEntry("sync_full", "0");
      }
      assertThat(keys).isEqualTo(CheckedTraffic.KEYS);
    }
  }
}
