package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cli.demo.CheckedCounter;
import io.baton.cli.demo.CrashDemo;
import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.doctor.Doctor;
import io.baton.doctor.Finding;
import io.baton.net.Ports;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Waiter;
import io.baton.server.Servers;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Synchronous mode on real processes. */
class SyncCrashTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path dir;

  @Test
  void aShardLosesNoWriteThoughItsReplicaIsFrozenWhenItsPrimaryDies() throws Exception {
    try (var cluster =
        new LocalCluster(
            ServerProgram.baton(),
            dir,
            List.of("--save=", "--repl-diskless-sync-delay=0", "--replication-mode=sync"))) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(4));
      cluster.form(nodes, 3);
      NodeProcess primary = nodes.getFirst();
      NodeProcess replica = nodes.getLast();
      awaitState(primary, "in_sync");
      var counter = new CheckedCounter(nodes.get(1).endpoint(), "b");
      try {
        counter.awaitProgress(PATIENCE);
        Programs.signal("STOP", replica.pid());
        primary.kill();
        Programs.signal("CONT", replica.pid());
        counter.awaitProgress(PATIENCE);
      } finally {
        counter.stop();
      }

      assertThat(counter.lost()).isZero();
      awaitState(replica, "alone");
      assertThat(Doctor.examine(replica.endpoint(), Duration.ZERO).findings())
          .anyMatch(
              finding ->
                  finding.kind() == Finding.Kind.NO_IN_SYNC_REPLICA
                      && finding.evidence().startsWith(replica.endpoint().toString()));
    }
  }

  @Test
  @Tag("long")
  void theDemoLosesNothingInThisMode() throws Exception {
    var text = new ByteArrayOutputStream();
    assertThat(new CrashDemo(new PrintStream(text, true, UTF_8)).run(dir)).isTrue();
    assertThat(text.toString(UTF_8)).containsPattern("lost +[\\d,]+ +0\n");
  }

  @Test
  @Tag("long")
  void aShardWithAValkeyReplicaRefusesTheMode() throws Exception {
    try (var cluster = LocalCluster.start(ServerProgram.baton(), dir, 1, 0);
        var valkey =
            NodeProcess.start(
                ServerProgram.of("valkey-server"),
                dir.resolve("valkey"),
                "--cluster-enabled",
                "yes")) {
      NodeProcess primary = cluster.nodes().getFirst();
      var formation = new ClusterFormation(Waiter.sleeping(PATIENCE));
      formation.introduce(List.of(primary, valkey));
      formation.replicate(valkey, primary);
      Servers.eventually(
          () -> assertThat(primary.info("replication")).containsEntry("connected_slaves", "1"));

      assertThatThrownBy(() -> primary.require("CONFIG", "SET", "replication-mode", "sync"))
          .hasMessageContaining("is another server");
    }
  }

  private static void awaitState(NodeProcess node, String state) {
    Servers.eventually(
        () -> assertThat(node.info("replication")).containsEntry("sync_state", state));
  }
}
