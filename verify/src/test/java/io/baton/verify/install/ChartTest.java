package io.baton.verify.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.Version;
import io.baton.server.Peers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChartTest {
  private static final String CHART = "../dist/src/chart";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mode=cluster",
        "shards=40,replicas=0,front.count=0,controller.count=1,auth.existingSecret=own",
        "mode=group,front.program=gateway,tls.existingSecret=own,monitoring.prometheus=true,monitoring.grafana=true"
      })
  void itPassesLint(String values) throws Exception {
    assertThat(helm("lint", "--strict", CHART, "--set", values)).contains("0 chart(s) failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shard=4                 | shard
          shards=0                | shards
          nodes.storge=1Gi        | storge
          mode=group,replicas=0   | a group needs replicas
          front.program=gateway   | a cluster takes the proxy
          shards=300              | may have 500 nodes
          """)
  void valuesThatMakeNoSenseAreRefusedByName(String values, String cause) {
    Peers.executable("helm");
    assertThatThrownBy(() -> helm("template", CHART, "--set", values))
        .hasMessageFindingMatch("(?s)exited with code 1.*" + cause);
  }

  @Test
  void itHasTheVersionOfTheBuild() throws Exception {
    assertThat(Path.of(CHART, "Chart.yaml"))
        .content()
        .contains("\nversion: " + Version.BATON + "\n", "\nappVersion: " + Version.BATON + "\n");
  }

  @Tag("long")
  @EnabledOnOs(OS.LINUX)
  @ParameterizedTest
  @CsvSource({
    "cluster, proxy, false",
    "cluster, proxy, true",
    "group, proxy, false",
    "group, gateway, true"
  })
  void aReleaseScalesRollsAndRestartsUnnoticed(
      String mode, String front, String tls, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path dir)
      throws Exception {
    List.of(
            "helm",
            "kubectl",
            "etcd",
            "kube-apiserver",
            "kube-controller-manager",
            "bwrap",
            "ip",
            "curl")
        .forEach(Peers::executable);
    String output =
        Tool.run(
            List.of(
                "unshare",
                "--map-root-user",
                "--net",
                "--mount",
                "--pid",
                "--fork",
                "--kill-child",
                "--mount-proc",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + dir.resolve("hosts"),
                "-cp",
                System.getProperty("java.class.path"),
                ChartRun.class.getName(),
                dir.toString(),
                RuntimeArchive.unpack(dir).home().toString(),
                mode,
                front,
                tls),
            Duration.ofMinutes(30));
    System.out.println(output);
    assertThat(output).contains("replaced all the controller's volumes");
  }

  private static String helm(String... arguments) throws IOException, InterruptedException {
    return Tool.run(
        Stream.concat(Stream.of(Peers.executable("helm").toString()), Stream.of(arguments))
            .toList());
  }
}
