package io.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

class BatonTest {
  @RegisterExtension static final Baton SHARED = Baton.node();

  @RepeatedTest(2)
  void aStaticFieldLastsForTheClass(RepetitionInfo repetition) {
    assertThat(SHARED.primary().call("INCR", "runs").asLong())
        .isEqualTo(repetition.getCurrentRepetition());
  }

  @Test
  void aKeySurvivesAMoveASwitchoverAndACrash() {
    try (Baton baton = Baton.cluster(3, 1).with("requirepass", "pw").start()) {
      baton.shardOf("key").primary().call("SET", "key", "value");
      Shard added = baton.addShard();
      baton.moveSlots(10_000, Baton.slotOf("key"), added);
      assertThat(baton.shardOf("key")).isSameAs(added);

      TestNode successor = added.switchOver();
      assertThat(successor.call("GET", "key").asText()).isEqualTo("value");

      successor.kill();
      assertThat(added.primary()).isSameAs(added.nodes().getFirst());
      successor.restart();
      added.awaitReplicas();
      assertThat(successor.call("DBSIZE").asLong()).isOne();
    }
  }

  @Test
  void aGroupSwitchesOverAndHandsBackWhenItsPrimaryStops() {
    try (Baton baton = Baton.group(1).start()) {
      TestNode first = baton.primary();
      first.call("SET", "key", "value");
      baton.shardOf("key").switchOver().stop();
      assertThat(baton.primary()).isSameAs(first);
      assertThat(first.call("GET", "key").asText()).isEqualTo("value");
    }
  }

  @Test
  void aBadDirectiveIsNamed() {
    assertThatThrownBy(Baton.node().with("maxmemory", "lots")::start)
        .hasMessageContaining("maxmemory lots");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void closingFreesThreadsPortsFilesAndMemory() throws IOException {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    fillAndClose();
    long before = residentMegabytes();
    TestNode node = fillAndClose();

    assertThat(residentMegabytes() - before).isLessThan(150);
    assertThat(node.directory()).doesNotExist();
    new ServerSocket(node.port()).close();
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().matches("(baton|globalEventExecutor).*"))
                    .isSubsetOf(threads));
  }

  /** Takes 300 MB off the heap. */
  private static TestNode fillAndClose() {
    try (Baton baton = Baton.cluster(1, 0).start()) {
      String fill =
          "local v = string.rep('x', 1000) for i = 1, 300000 do redis.call('SET', '{a}' .. i, v)"
              + " end";
      baton.primary().call("EVAL", fill, "1", "a");
      return baton.primary();
    }
  }

  private static long residentMegabytes() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]) / 256;
  }
}
