package io.baton.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.controller.http.ControllerClient;
import io.baton.controller.model.ControllerGroup;
import io.baton.controller.raft.MemberFile;
import io.baton.controller.raft.RaftLog;
import io.baton.net.Access;
import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.helpers.NOPLogger;

/** How members start, without any nodes. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ControllerServerTest {
  private static final String HOST = "127.0.0.1";
  private static final String TOKEN = "token";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path dir;
  private final Map<Endpoint, ControllerServer> running = new HashMap<>();
  private final List<Endpoint> peers =
      ThreadLocalRandom.current()
          .ints(12_000, 22_000)
          .distinct()
          .filter(port -> isFree(port) && isFree(RaftLog.raftPort(port)))
          .limit(3)
          .mapToObj(port -> new Endpoint(HOST, port))
          .toList();

  @AfterEach
  void stopAll() {
    running.values().forEach(ControllerServer::close);
    running.clear();
  }

  @Test
  void aWipedMemberWaitsForItsPeersAndReturnsUnderANewName() throws Exception {
    Endpoint wiped = peers.getFirst();
    for (Endpoint peer : peers) {
      start(peer, "first" + peer.port());
    }
    for (Endpoint peer : peers) {
      await().atMost(PATIENCE).until(() -> groupAt(peer).leader() != null);
    }
    String oldName = nameIn("first" + wiped.port());
    stopAll();

    start(wiped, "wiped");
    assertThat(MemberFile.read(dir.resolve("wiped"))).isEmpty();
    try (var client = new ControllerClient(List.of(wiped), TOKEN, Duration.ZERO)) {
      assertThatThrownBy(client::jobs)
          .hasMessageContainingAll("waits for", "" + peers.get(1), "" + peers.get(2));
    }
    for (Endpoint peer : peers.subList(1, 3)) {
      start(peer, "first" + peer.port());
    }

    await().atMost(PATIENCE).until(() -> groupAt(wiped).leader() != null);
    assertThat(groupAt(wiped).members())
        .extracting(ControllerGroup.Peer::id)
        .hasSize(3)
        .contains(nameIn("wiped"))
        .doesNotContain(oldName);
  }

  /** The third may be the only one left that has the log. */
  @Test
  void aMajorityOfEmptyMembersFoundsNothing() throws Exception {
    start(peers.get(0), "a");
    start(peers.get(1), "b");

    try (var client = new ControllerClient(List.of(peers.get(1)), TOKEN, Duration.ZERO)) {
      assertThatThrownBy(client::jobs).hasMessageContaining("waits for " + peers.get(2) + " to");
    }
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void credentialsAreNeverHeldWithoutAToken() {
    var nodes = new Access(new Credentials("", "password"), null);
    var options =
        new ControllerOptions(
            dir,
            HOST,
            peers.getFirst().port(),
            List.of(),
            null,
            "",
            8,
            nodes,
            null,
            ControllerOptions.SentinelOptions.NONE);

    assertThatThrownBy(() -> ControllerServer.start(options, NOPLogger.NOP_LOGGER).close())
        .hasMessageContaining("needs a token");
  }

  private void start(Endpoint member, String name) throws Exception {
    var options =
        new ControllerOptions(dir.resolve(name), HOST, member.port(), peers, null, TOKEN, 1024);
    running.put(member, ControllerServer.start(options, NOPLogger.NOP_LOGGER));
  }

  private String nameIn(String name) throws IOException {
    return MemberFile.read(dir.resolve(name)).orElseThrow().id();
  }

  private static ControllerGroup groupAt(Endpoint member) throws Exception {
    try (var client = new ControllerClient(List.of(member), TOKEN, PATIENCE)) {
      return client.group();
    }
  }

  private static boolean isFree(int port) {
    try (var _ = new ServerSocket(port)) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
