package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends Baton and Valkey the same requests. A new data type needs only its {@link Family}. */
class DifferentialTest {
  private static final int PIPELINE = 50;
  private static final int PIPELINES_PER_ROUND = 8;
  private static final int DATABASES_IN_USE = 3;

  private final Comparison comparison = new Comparison(_ -> false);
  @AutoClose private final Servers servers;

  DifferentialTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @Test
  void repliesAreValkeysAndEveryReplicaAgreesWithItsPrimary() throws IOException {
    run(1, 2 * Family.ALL.size());
  }

  @Test
  void transactionsEndAsValkeysDo() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    RespClient baton = servers.connect(servers.baton());
    Requests requests = new Requests(1);
    for (int i = 0; i < 1500; i++) {
      List<List<String>> pipeline = requests.nextTransaction();
      comparison.compare("in " + pipeline, pipeline, baton, valkey);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {2, 3, 4})
  void theSameHoldsOverLongerRuns(long seed) throws IOException {
    run(seed, 10 * Family.ALL.size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void sharedCommandsAreDeclaredAsValkeyDeclaresThem(String protocol) throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    RespClient baton = servers.connect(servers.baton());
    valkey.require("HELLO", protocol);
    baton.require("HELLO", protocol);
    List<String> shared = new ArrayList<>();
    Map<String, List<Reply>> different = new TreeMap<>();
    for (Reply listed : baton.require("COMMAND", "LIST").asList()) {
      String name = listed.asText();
      if (valkey.require("COMMAND", "INFO", name).asList().getFirst() instanceof Reply.Aggregate) {
        shared.add(name);
        List<Reply> ours = declaration(baton, name);
        if (!ours.equals(declaration(valkey, name))) {
          different.put(
              name,
              declaration(valkey, name).stream().filter(part -> !ours.contains(part)).toList());
        }
      }
    }

    // Valkey guards that one with import-mode, and Baton by making it an administrator's.
    assertThat(different)
        .as("what Valkey declares instead")
        .containsOnlyKeys("client|import-source");
    assertThat(shared).contains("set", "msetex", "client|kill");
  }

  @ParameterizedTest
  @ValueSource(strings = {"string", "bitmap", "hash", "set", "sortedset", "geo"})
  void everyCommandOfValkeyIsThere(String category) throws IOException {
    String[] list = {"COMMAND", "LIST", "FILTERBY", "ACLCAT", category};
    List<Reply> theirs = servers.connect(servers.valkey()).require(list).asList();

    assertThat(servers.connect(servers.baton()).require(list).asList()).containsAll(theirs);
  }

  @Test
  void onlyValkeysInternalCommandsAreMissing() throws IOException {
    List<String> missing = new ArrayList<>(commandsOf(servers.connect(servers.valkey())));
    missing.removeAll(commandsOf(servers.connect(servers.baton())));

    assertThat(missing)
        .containsExactlyInAnyOrder("debug", "pfdebug", "pfselftest", "cluster|syncslots");
  }

  private static List<String> commandsOf(RespClient server) throws IOException {
    return server.require("COMMAND", "LIST").asList().stream().map(Reply::asText).toList();
  }

  @Test
  void infoHasValkeysFieldsButForThoseOnItsBuildAndInternals() throws IOException {
    List<String> missing =
        new ArrayList<>(
            Servers.info(servers.connect(servers.valkey("--appendonly", "yes"))).keySet());
    missing.removeAll(Servers.info(servers.connect(servers.baton("--appendonly", "yes"))).keySet());

    String build =
        "valkey_.*|redis_(git_.*|build_id)|gcc_version|executable|process_supervised|module|engines?_.*|listener\\d|monotonic_clock|multiplexing_api|mem_allocator";
    String internals =
        "clients_hz|lru_clock|.*_human|current_(cow_peak|cow_size_age|fork_perc|save_keys_.*)|.*_active_defrag_time|.*slot_(import|export|migration).*|io_threaded_(accept|freed|poll|total)_.*"
            + "|instantaneous_.*_repl_kbps|expired_keys_with_volatile_items_stale_perc";
    assertThat(missing).allMatch(field -> field.matches(build + "|" + internals));
  }

  @Test
  void aClusterHasOneShardedDatabase() throws IOException {
    RespClient valkey = servers.connect(servers.valkey("--cluster-enabled", "yes"));
    RespClient baton = servers.connect(servers.baton("--cluster-enabled", "yes"));
    for (RespClient server : List.of(valkey, baton)) {
      server.require("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
      Servers.eventually(() -> server.require("SET", "{a}1", "value"));
    }

    for (String line :
        List.of(
            "SELECT 0",
            "SELECT 16",
            "MOVE {a}1 0",
            "COPY {a}1 {a}2 DB 0",
            "SWAPDB 0 0",
            "SWAPDB 0 1",
            "MSETEX 2 {a}1 b {a}2 c",
            "RENAME {a}1 b")) {
      String[] request = line.split(" ", -1);
      assertThat(baton.call(request)).as(line).isEqualTo(valkey.call(request));
    }
    for (String line : List.of("SELECT 1", "MOVE {a}1 1", "COPY {a}1 {a}3 DB 1")) {
      assertThat(baton.call(line.split(" ", -1)).toString()).contains("ERR", " whole");
    }
    // Valkey 9.1.0 lets this one through.
    assertThat(baton.call("MSETEX", "2", "a", "1", "b", "2").toString()).contains("CROSSSLOT");
  }

  @Test
  void eachRestoresWhatTheOtherDumped() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    RespClient baton = servers.connect(servers.baton());
    for (String value : List.of("", "12345", "short", "compressible ".repeat(10_000))) {
      baton.require("SET", "key", value);
      Servers.carry("key", baton, valkey, "key");
      baton.require("DEL", "key");
      Servers.carry("key", valkey, baton, "key");

      assertThat(baton.require("GET", "key").asText()).isEqualTo(value);
    }
  }

  private void run(long seed, int rounds) throws IOException {
    Shard valkey = shard(servers.valkey());
    Shard baton = shard(servers.baton());
    Requests requests = new Requests(seed);
    for (int round = 0; round < rounds; round++) {
      String place = "seed " + seed + ", round " + round;
      Family favoured = Family.ALL.get(round % Family.ALL.size());
      for (int i = 0; i < PIPELINES_PER_ROUND; i++) {
        List<List<String>> pipeline =
            Stream.generate(() -> requests.next(favoured)).limit(PIPELINE).toList();
        comparison.compare(place, pipeline, baton.client(), valkey.client());
      }
      Contents.compare(
          place,
          Contents.of(baton.primary(), DATABASES_IN_USE, false),
          Contents.of(valkey.primary(), DATABASES_IN_USE, false));
      compareReplicas(place + ", Baton's shard", baton, baton.primary());
      // Valkey fails to replicate a BITFIELD that only makes its string longer.
      compareReplicas(place + ", Valkey's shard", valkey, valkey.replicas().getLast());
    }
  }

  /** A primary with a replica of each kind. Only {@code client} gets the random requests. */
  private record Shard(RespClient client, RespClient primary, List<RespClient> replicas) {}

  private Shard shard(Endpoint primary) throws IOException {
    List<RespClient> replicas =
        List.of(
            servers.connect(servers.baton(Servers.replicaOf(primary))),
            servers.connect(servers.valkey(Servers.replicaOf(primary))));
    Shard shard = new Shard(servers.connect(primary), servers.connect(primary), replicas);
    replicas.forEach(replica -> Servers.awaitCaughtUp(replica, shard.primary()));
    return shard;
  }

  private void compareReplicas(String place, Shard shard, RespClient reference) throws IOException {
    shard.replicas().forEach(replica -> Servers.awaitCaughtUp(replica, shard.primary()));
    Map<String, List<Object>> expected = Contents.of(reference, DATABASES_IN_USE, true);
    for (RespClient replica : shard.replicas()) {
      if (!replica.equals(reference)) {
        Contents.compare(
            place + ", replica " + shard.replicas().indexOf(replica),
            Contents.of(replica, DATABASES_IN_USE, true),
            expected);
      }
    }
    // A replica that failed to apply a command would catch up by syncing again.
    assertThat(Servers.info(shard.primary())).as(place).containsEntry("sync_partial_ok", "0");
  }

  /** COMMAND INFO without the subcommands, which are compared by themselves, or prose. */
  static List<Reply> declaration(RespClient server, String name) throws IOException {
    List<Reply> fields = server.require("COMMAND", "INFO", name).asList().getFirst().asList();
    List<Reply> declaration = new ArrayList<>(fields.subList(0, 8));
    for (Reply keySpec : fields.get(8).asList()) {
      Map<String, Reply> parts = keySpec.asMap();
      parts.remove("notes");
      declaration.addAll(parts.values());
    }
    return declaration;
  }
}
