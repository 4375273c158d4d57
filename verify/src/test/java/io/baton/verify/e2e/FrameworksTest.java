package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.protocol.KeySlot;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Frameworks use whole databases through {@code baton proxy}, while the cluster changes. */
@Timeout(900)
class FrameworksTest {
  private static final List<String> DIRECTIVES =
      List.of("--repl-diskless-sync-delay", "0", "--save", "");

  @TempDir Path dir;

  private interface Framework {
    Application start(Path dir, String url) throws Exception;
  }

  @Test
  void springSessionNoticesNothing() throws Exception {
    run(List.of((_, url) -> new SpringSessions(url)));
  }

  @Test
  @Tag("long")
  void neitherDoJobQueues() throws Exception {
    run(List.of(JobQueue::bullMq, JobQueue::celery, JobQueue::rq, JobQueue::sidekiq));
  }

  /** The first framework has database 1, and so on. */
  private void run(List<Framework> frameworks) throws Exception {
    List<Application> applications = new ArrayList<>();
    Endpoint address = Servers.freeEndpoint();
    try (var cluster =
        LocalCluster.start(ServerProgram.baton(), dir, 1, 1, DIRECTIVES.toArray(String[]::new))) {
      NodeProcess first = cluster.nodes().getFirst();
      Process proxy =
          new ProcessBuilder(
                  Programs.baton("proxy --port " + address.port() + " --seed " + first.endpoint()))
              .redirectErrorStream(true)
              .redirectOutput(dir.resolve("proxy.log").toFile())
              .start();
      try {
        Servers.eventually(() -> EmbeddedPair.call(address, "DBSIZE"));
        for (Framework framework : frameworks) {
          int database = applications.size() + 1;
          applications.add(
              framework.start(
                  dir.resolve("app" + database), "redis://" + address + "/" + database));
        }
        change(cluster, applications);
        for (Application application : applications) {
          application.finish();
        }
        assertThat(dir.resolve("proxy.log")).content().doesNotContain("Closing");
      } finally {
        applications.forEach(Application::close);
        proxy.destroyForcibly();
      }
    }
  }

  private static void change(LocalCluster cluster, List<Application> applications)
      throws Exception {
    awaitProgress(applications);
    NodeProcess source = cluster.nodes().getFirst();
    NodeProcess target = cluster.addShard(1);

    // All but slot 0, which keeps the first shard a shard.
    source.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "1", "16383", "NODE", target.id());
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> target.self().slots().size() == KeySlot.COUNT - 1);
    cluster.awaitSettled();
    awaitProgress(applications);

    NodeProcess replica = cluster.nodes().getLast();
    replica.require("CLUSTER", "FAILOVER");
    await().atMost(Duration.ofMinutes(1)).until(() -> !replica.self().isReplica());
    cluster.awaitSettled();
    awaitProgress(applications);

    for (NodeProcess node : List.of(source, target, replica)) {
      node.stop();
      node.restart();
      cluster.awaitSettled();

      awaitProgress(applications);
    }
  }

  private static void awaitProgress(List<Application> applications) throws Exception {
    for (Application application : applications) {
      application.awaitProgress();
    }
  }
}
