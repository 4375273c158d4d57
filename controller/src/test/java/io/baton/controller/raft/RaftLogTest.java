package io.baton.controller.raft;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.controller.model.Entry;
import io.baton.net.TokenTls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.TimeDuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RaftLogTest {
  private static final String HOST = "127.0.0.1";

  @TempDir Path parent;
  private Path dir;
  private int raftPort;
  private Endpoint address;
  private MemberFile identity;

  @BeforeEach
  void chooseIdentity() throws IOException {
    try (var probe = new ServerSocket(0)) {
      raftPort = probe.getLocalPort();
    }
    dir = parent.resolve("member");
    address = new Endpoint(HOST, raftPort - 10_000);
    identity = MemberFile.founding(address, List.of(address), false);
  }

  @Test
  void theRaftPortAnswersOnlyThoseWhoKnowTheToken() throws Exception {
    try (RaftLog _ = open("token")) {
      assertThat(isAnswered(SupportedRpcType.GRPC, "token")).isTrue();
      assertThat(isAnswered(SupportedRpcType.GRPC, "guess")).isFalse();
      assertThat(isAnswered(SupportedRpcType.GRPC, "")).isFalse();
      assertThat(isAnswered(SupportedRpcType.NETTY, "")).isFalse();
    }
  }

  @Test
  @Tag("long")
  void theMemberFileAndSnapshotsAreSyncedWithTheirDirectories() throws Exception {
    Path events = parent.resolve("events.jfr");
    try (var recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      try (RaftLog log = open("")) {
        await().atMost(Duration.ofMinutes(1)).until(() -> log.leadingTerm() > 0);
        log.append(new Entry.Led(1)).join();
      }
      recording.dump(events);
    }
    List<String> synced =
        RecordingFile.readAllEvents(events).stream()
            .sorted(Comparator.comparing(RecordedEvent::getStartTime))
            .map(event -> Path.of(event.getString("path")).getFileName().toString())
            .map(name -> name.replaceFirst("\\d+_\\d+", "N"))
            .toList();

    assertThat(synced)
        .containsSequence("member.json.tmp", "member")
        .containsSubsequence("snapshot.N.tmp", "sm");
  }

  @Test
  void otherUsersCannotReadTheStateAndALogWithoutItsMemberFileIsRefused() throws Exception {
    open("").close();

    assertThat(Files.getPosixFilePermissions(dir.resolve("member.json")))
        .isEqualTo(fromString("rw-------"));
    for (Path directory : List.of(dir, dir.resolve(identity.group()))) {
      assertThat(Files.getPosixFilePermissions(directory)).isEqualTo(fromString("rwx------"));
    }
    Files.delete(dir.resolve("member.json"));
    assertThatThrownBy(() -> MemberFile.read(dir)).hasMessageContaining("but no member.json");
  }

  private RaftLog open(String token) throws IOException {
    identity.write(dir);
    return new RaftLog(identity, new RaftLog.Place(dir, address, HOST, 1, token, null), _ -> {});
  }

  private boolean isAnswered(SupportedRpcType transport, String token) throws IOException {
    var properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, transport);
    if (transport == SupportedRpcType.NETTY) {
      // This client does not notice that it was turned away.
      RaftClientConfigKeys.Rpc.setRequestTimeout(properties, TimeDuration.ONE_SECOND);
    }
    var parameters = new Parameters();
    if (!token.isEmpty()) {
      // It accepts the member whatever its own token, so that it is the member who decides.
      var trust = new TokenTls("token", identity.group(), null).trustManager();
      var keys = new TokenTls(token, identity.group(), null).keyManager();
      GrpcConfigKeys.TLS.setConf(parameters, new GrpcTlsConfig(keys, trust, true));
    }
    RaftPeer member =
        RaftPeer.newBuilder().setId(identity.id()).setAddress(HOST + ":" + raftPort).build();
    RaftGroupId group = RaftGroupId.valueOf(UUID.fromString(identity.group()));
    try (RaftClient client =
        RaftClient.newBuilder()
            .setRaftGroup(RaftGroup.valueOf(group, member))
            .setProperties(properties)
            .setParameters(parameters)
            .setRetryPolicy(RetryPolicies.noRetry())
            .build()) {
      return client.getGroupManagementApi(member.getId()).list().getGroupIds().contains(group);
    } catch (IOException | StatusRuntimeException e) {
      return false;
    }
  }
}
