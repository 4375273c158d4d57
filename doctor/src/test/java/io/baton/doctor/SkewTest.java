package io.baton.doctor;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.doctor.Finding.Kind;
import io.baton.protocol.KeySlot;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each cause of skew, planted alone. The tag {b} belongs to the first shard. */
class SkewTest {
  private static final String NASTY = "{b}<script>\033[2J\"\n";
  private static final String NASTY_QUOTED = "\"{b}<script>\\x1b[2J\\\"\\n\"";

  @AutoClose private final Servers servers;

  SkewTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  /** Forming a cluster takes seconds, so one cluster gets each fault in turn. */
  @Test
  void theDoctorNamesEachCauseAndNothingElse() throws Exception {
    diagnoseEachCause("baton");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"valkey-server", "redis-server"})
  void itDoesTheSameForOtherServers(String program) throws Exception {
    diagnoseEachCause(program);
  }

  private void diagnoseEachCause(String program) throws Exception {
    Ward ward = new Ward(servers, program, 3);
    RespClient first = ward.primary(0);
    ward.awaitFindings();

    evenLoadIsHealthy(ward, first);
    crowdedSlot(ward, first);
    bigKey(ward, first);
    differingSettings(ward);
    hotKeys(ward, first);
    hotSlot(ward, first);
    wholeValueRead(ward, first);
  }

  @Test
  void unevenSlots() throws Exception {
    Ward ward = new Ward(servers, "baton", 3);
    ward.primary(1)
        .require(
            "CLUSTER",
            "MIGRATESLOTS",
            "SLOTSRANGE",
            "5461",
            "8000",
            "NODE",
            ward.id(ward.primaries.getFirst()));

    assertThat(ward.awaitFindings(Kind.UNEVEN_SLOTS))
        .contains(ward.primaries.getFirst() + " has 8,001 slots", "baton cluster rebalance");
  }

  @Test
  void publishedMessagesAreMeasured() throws Exception {
    Ward ward = new Ward(servers, "baton", 3);
    ward.configureAll("client-output-buffer-limit", "pubsub 0 0 0");
    servers.connect(ward.replicas.getLast()).require("SUBSCRIBE", "news");
    String message = "m".repeat(2000);

    try (var _ = new Repeater(ward.primary(0), _ -> new String[] {"PUBLISH", "news", message})) {
      assertThat(ward.awaitFindings(Kind.PUBSUB_TRAFFIC)).contains("SPUBLISH");
    }
  }

  @Test
  void aStandaloneNodeFindsBigKeysThatItOnlyLoaded(@TempDir Path files) throws Exception {
    RespClient before = servers.connect(servers.baton("--dir", files.toString()));
    before.require("SELECT", "3");
    before.require("EVAL", "for i = 1, 20000 do redis.call('SET', i, i) end", "0");
    before.require("SETRANGE", "big", "9000000", "x");
    before.require("SAVE");
    Endpoint node = servers.baton("--dir", files.toString());

    eventually(
        () ->
            assertThat(Doctor.examine(node, Duration.ZERO).findings())
                .singleElement()
                .asString()
                .contains("\"big\" in database 3"));
  }

  private static void evenLoadIsHealthy(Ward ward, RespClient first) throws IOException {
    List<String> keys =
        IntStream.range(0, 9000)
            .mapToObj(i -> "key" + i)
            .filter(key -> KeySlot.of(key.getBytes(UTF_8)) < KeySlot.COUNT / 3)
            .toList();
    try (var _ =
        new Repeater(first, i -> new String[] {"SET", keys.get((int) (i % keys.size())), "v"})) {
      ward.awaitFindings();
    }
    first.require("FLUSHALL");
  }

  private static void crowdedSlot(Ward ward, RespClient first) throws IOException {
    for (int from = 0; from < 3000; from += 100) {
      Stream<String> pairs =
          IntStream.range(from, from + 100).boxed().flatMap(i -> Stream.of("{b}" + i, "v"));
      first.require(Stream.concat(Stream.of("MSET"), pairs).toArray(String[]::new));
    }
    assertThat(ward.awaitFindings(Kind.CROWDED_SLOT)).contains("Slot 3300 has 3,000", "\"{b}\"");
    first.require("FLUSHALL");
  }

  private static void bigKey(Ward ward, RespClient first) throws IOException {
    first.require("SET", NASTY, "v".repeat(9 << 20));
    assertThat(ward.awaitFindings(Kind.BIG_KEY)).contains("The string " + NASTY_QUOTED);
    first.require("FLUSHALL");
  }

  private static void differingSettings(Ward ward) throws IOException {
    for (String directive : List.of("hash-max-listpack-value", "set-max-intset-entries")) {
      ward.configureAll(directive, "64");
      ward.primary(2).require("CONFIG", "SET", directive, "7");
      assertThat(ward.awaitFindings(Kind.SETTINGS_DIFFER))
          .contains("is 7 on " + ward.primaries.getLast(), "CONFIG SET " + directive + " 64");
      ward.configureAll(directive, "64");
    }
  }

  private static void hotKeys(Ward ward, RespClient first) {
    try (var _ = new Repeater(first, _ -> new String[] {"GET", NASTY})) {
      assertThat(ward.awaitFindings(Kind.HOT_KEY)).contains(NASTY_QUOTED + " is read");
    }
    try (var _ = new Repeater(first, _ -> new String[] {"INCR", "{b}counter"})) {
      eventually(
          () -> assertThat(ward.awaitFindings(Kind.HOT_KEY)).contains("\"{b}counter\" is written"));
    }
  }

  private static void hotSlot(Ward ward, RespClient first) {
    try (var _ = new Repeater(first, i -> new String[] {"SET", "{b}" + i % 500, "v"})) {
      assertThat(ward.awaitFindings(Kind.HOT_SLOT)).contains("Slot 3300 gets", "\"{b}\"");
    }
  }

  private static void wholeValueRead(Ward ward, RespClient first) throws IOException {
    first.require(
        "EVAL", "for i = 1, 30000 do redis.call('HSET', KEYS[1], i, 'value') end", "1", "{b}hash");
    try (var _ = new Repeater(first, _ -> new String[] {"HGETALL", "{b}hash"})) {
      assertThat(ward.awaitFindings(Kind.WHOLE_VALUE_READ))
          .contains("HGETALL reads", "\"{b}hash\"", "HSCAN");
    }
  }
}
