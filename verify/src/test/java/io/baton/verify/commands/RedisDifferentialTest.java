package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.net.Access;
import io.baton.protocol.resp.Reply;
import io.baton.proxy.Proxies;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.transfer.ImportTarget;
import io.baton.transfer.LiveImporter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares Baton with Redis in what Valkey lacks, and has each kind of replica follow that. */
class RedisDifferentialTest {
  private static final String[] ALL_EVENTS = {"--notify-keyspace-events", "EA"};
  private static final Set<String> STORED_TYPES =
      Set.of(
          "generic",
          "string",
          "bitmap",
          "hyperloglog",
          "hash",
          "list",
          "set",
          "sorted-set",
          "geo",
          "stream");

  @AutoClose private final Servers servers;
  private final Path directory;

  RedisDifferentialTest(@TempDir Path directory) {
    this.directory = directory;
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"valkey-server", "redis-server"})
  void batonHasEveryCommandAndOptionOfAPeerForItsTypes(String program) throws IOException {
    Map<String, Set<String>> missing =
        tokensByCommand(servers.connect(servers.peer(program)), STORED_TYPES::contains);
    assertThat(missing.get("set")).contains("IFEQ", "KEEPTTL");
    tokensByCommand(servers.connect(servers.baton()), _ -> true)
        .forEach(
            (command, ours) ->
                missing.computeIfPresent(
                    command,
                    (_, theirs) -> {
                      theirs.removeAll(ours);
                      return theirs.isEmpty() ? null : theirs;
                    }));
    // These two look into the peers' own encodings, for their developers.
    assertThat(missing).isEqualTo(Map.of("pfdebug", Set.of(), "pfselftest", Set.of()));
  }

  @Test
  void commandsThatOnlyRedisHasAreDeclaredAsItDeclaresThem() throws IOException {
    RespClient redis = servers.connect(servers.peer("redis-server"));
    RespClient baton = servers.connect(servers.baton());
    for (String name :
        List.of(
            "delex", "digest", "increx", "xdelex", "xackdel", "xnack", "xcfgset", "xidmprecord")) {
      assertThat(DifferentialTest.declaration(baton, name))
          .isEqualTo(DifferentialTest.declaration(redis, name));
    }
    for (String line : List.of("DELEX k", "DELEX k IFEQ v")) {
      String[] question = ("COMMAND GETKEYSANDFLAGS " + line).split(" ", -1);
      assertThat(baton.require(question)).isEqualTo(redis.require(question));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void repliesAndEventsAreRedissAndEveryReplicaFollowsBaton(String protocol) throws IOException {
    Endpoint primary = servers.baton(ALL_EVENTS);
    Endpoint peer = servers.peer("redis-server", ALL_EVENTS);
    RespClient baton = servers.connect(primary);
    RespClient redis = servers.connect(peer);
    RespClient own = replica("baton", primary);
    List<RespClient> foreign =
        List.of(replica("valkey-server", primary), replica("redis-server", primary));
    baton.require("HELLO", protocol);
    redis.require("HELLO", protocol);
    RespClient ourEvents = listener(primary);
    RespClient theirEvents = listener(peer);
    Comparison comparison = new Comparison(_ -> false);
    Requests requests = new Requests(Long.parseLong(protocol), RedisFamily.SHARED);
    for (int i = 0; i < 4000; i++) {
      List<String> request = requests.next();
      comparison.compare("request " + i, List.of(request), baton, redis);
      assertThat(events(ourEvents)).as("%s", request).isEqualTo(events(theirEvents));
    }
    assertThat(comparison.succeeded())
        .contains("delex", "digest", "increx", "xdelex", "xackdel", "xnack", "xcfgset");
    Contents.compare("Redis", Contents.of(baton, 1, false), Contents.of(redis, 1, false));
    Servers.awaitCaughtUp(own, baton);
    assertThat(state(own)).isEqualTo(state(baton));
    for (RespClient replica : foreign) {
      Servers.awaitCaughtUp(replica, baton);
      Contents.compare("replica", Contents.of(replica, 1, true), Contents.of(baton, 1, true));
      assertThat(replica.require("INFO", "errorstats").asText()).doesNotContain("errorstat_");
    }
    assertThat(Servers.info(baton)).containsEntry("sync_partial_ok", "0");
    assertThat(state(replica("baton", primary))).as("after a full sync").isEqualTo(state(baton));
  }

  @Test
  void batonFollowsRedisByItsStreamItsSnapshotAndItsLog() throws Exception {
    Endpoint primary =
        servers.peer(
            "redis-server",
            "--dir",
            directory.toString(),
            "--appendonly",
            "yes",
            "--appendfsync",
            "no");
    RespClient redis = servers.connect(primary);
    RespClient early = replica("baton", primary);
    // Redis does not replicate all that it does, so its own replica is the measure.
    RespClient reference = replica("redis-server", primary);
    Endpoint imported = servers.baton();
    StringWriter output = new StringWriter();
    LiveImporter importer =
        LiveImporter.prepare(
            primary, Access.OPEN, new ImportTarget(imported, Access.OPEN, false, false));
    FutureTask<Void> live =
        new FutureTask<>(
            () -> {
              importer.run(false, new PrintWriter(output));
              return null;
            });
    Thread importing = Thread.ofPlatform().daemon().start(live);
    Servers.eventually(() -> assertThat(output.toString()).contains("Following"));
    Requests requests =
        new Requests(
            4,
            Stream.concat(RedisFamily.SHARED.stream(), RedisFamily.ONLY_REPLAYED.stream())
                .toList());
    for (int i = 0; i < 5000; i++) {
      redis.send(Requests.encode(requests.next()));
      redis.receive();
    }
    Servers.awaitCaughtUp(early, redis);
    Servers.awaitCaughtUp(reference, redis);
    Map<String, Object> expected = state(reference);
    assertThat(state(early)).isEqualTo(expected);
    assertThat(Servers.info(redis))
        .containsEntry("sync_partial_ok", "0")
        .containsEntry("sync_full", "3");
    importing.interrupt();
    live.get();
    assertThat(state(servers.connect(imported))).as("imported").isEqualTo(expected);
    assertThat(state(replica("baton", primary))).as("after a full sync").isEqualTo(state(redis));

    servers.kill(primary);

    Endpoint heir = servers.baton("--dir", directory.toString(), "--appendonly", "yes");
    assertThat(state(servers.connect(heir))).as("from the log").isEqualTo(expected);
  }

  @Test
  void batonLoadsWhatRedisRewritesAsCommands() throws Exception {
    String[] files = {"--dir", directory.toString(), "--appendonly", "yes"};
    Endpoint peer = servers.peer("redis-server", files);
    RespClient redis = servers.connect(peer);
    String[] add = {"XADD", "x1", "IDMP", "ann", "a", "*", "f", "v"};
    redis.require("XGROUP", "CREATE", "x1", "g", "0", "MKSTREAM");
    redis.require("XCFGSET", "x1", "IDMP-MAXSIZE", "7");
    Reply id = redis.require(add);
    redis.require("XNACK", "x1", "g", "FATAL", "IDS", "1", id.asText(), "FORCE");
    String expected = StreamFamily.timeless(redis.require("XINFO", "STREAM", "x1", "FULL"));
    redis.require("CONFIG", "SET", "aof-use-rdb-preamble", "no");
    redis.require("BGREWRITEAOF");
    Servers.eventually(
        () -> assertThat(Servers.info(redis)).containsEntry("aof_rewrite_in_progress", "0"));
    servers.kill(peer);

    RespClient baton = servers.connect(servers.baton(files));

    assertThat(StreamFamily.timeless(baton.require("XINFO", "STREAM", "x1", "FULL")))
        .isEqualTo(expected);
    assertThat(baton.require(add)).isEqualTo(id);
  }

  @Test
  void theProxyPassesThemOn() throws IOException {
    RespClient proxy =
        servers.connect(Proxies.start(servers, servers.cluster("baton", 2).getFirst()));
    RespClient redis = servers.connect(servers.peer("redis-server"));
    Comparison comparison = new Comparison(error -> error.startsWith("CROSSSLOT"));
    Requests requests = new Requests(5, RedisFamily.SHARED);
    for (int i = 0; i < 20; i++) {
      comparison.compare(
          "pipeline " + i, Stream.generate(requests::next).limit(50).toList(), proxy, redis);
    }
    assertThat(comparison.succeeded()).contains("delex", "digest", "increx", "xackdel", "xnack");
  }

  @Test
  void idempotentIdsAndReleasedEntriesComeFromRedisAndSurviveAStayInValkey() throws IOException {
    RespClient redis = servers.connect(servers.peer("redis-server"));
    RespClient baton = servers.connect(servers.baton());
    RespClient valkey = servers.connect(servers.valkey());
    String[] add = {"XADD", "s", "IDMP", "ann", "a", "*", "f", "v"};
    String first = redis.require(add).asText();
    String second = redis.require("XADD", "s", "*", "f", "w").asText();
    redis.require("XGROUP", "CREATE", "s", "g", "$");
    redis.require("XNACK", "s", "g", "FAIL", "IDS", "2", second, first, "FORCE");

    Servers.carry("s", redis, baton, "s");
    Servers.carry("s", baton, valkey, "s");
    Servers.carry("s", valkey, baton, "s");

    assertThat(baton.require(add)).isEqualTo(redis.require(add));
    for (String line :
        List.of("XINFO STREAM s FULL", "XREADGROUP GROUP g c CLAIM 9999 STREAMS s >")) {
      String[] request = line.split(" ", -1);
      assertThat(StreamFamily.timeless(baton.require(request)))
          .isEqualTo(StreamFamily.timeless(redis.require(request)));
    }
  }

  @Test
  void anotherTypeIsRefusedByName() throws IOException {
    RespClient redis = servers.connect(servers.peer("redis-server"));
    RespClient baton = servers.connect(servers.baton());
    redis.require("ARSET", "a", "0", "v");
    baton.send(Requests.encode(List.of("RESTORE", "a", "0", Servers.dump(redis, "a"))));

    assertThat(baton.receive().toString()).contains("an array");
  }

  private RespClient replica(String program, Endpoint primary) throws IOException {
    RespClient replica = servers.connect(servers.any(program, Servers.replicaOf(primary)));
    Servers.awaitCaughtUp(replica, servers.connect(primary));
    return replica;
  }

  private RespClient listener(Endpoint server) throws IOException {
    RespClient listener = servers.connect(server);
    listener.require("PSUBSCRIBE", "__keyevent*");
    return listener;
  }

  private static List<String> events(RespClient listener) throws IOException {
    List<String> events = new ArrayList<>();
    for (List<Reply> heard = listener.call("PING").asList();
        !heard.getFirst().asText().equals("pong");
        heard = listener.receive().asList()) {
      events.add(heard.get(2).asText() + " " + heard.get(3).asText());
    }
    return events;
  }

  /** The contents, with the streams' pending entries and how many idempotent IDs they know. */
  private static Map<String, Object> state(RespClient server) throws IOException {
    Map<String, Object> state = new TreeMap<>(Contents.of(server, 1, true));
    for (String key : List.of("x1", "x2")) {
      for (String group : List.of("g", "h")) {
        state.put(
            key + group,
            StreamFamily.timeless(server.require("XPENDING", key, group, "-", "+", "1000")));
      }
    }
    for (String key : List.of("p1", "p2")) {
      if (server.call("XINFO", "STREAM", key) instanceof Reply.Aggregate info) {
        for (String field : List.of("idmp-maxsize", "pids-tracked", "iids-tracked", "groups")) {
          state.put(key + field, info.asMap().get(field));
        }
      }
    }
    return state;
  }

  private static Map<String, Set<String>> tokensByCommand(
      RespClient server, Predicate<String> groups) throws IOException {
    Map<String, Set<String>> tokens = new TreeMap<>();
    addCommands(server.require("COMMAND", "DOCS"), groups, tokens);
    return tokens;
  }

  private static void addCommands(
      Reply docs, Predicate<String> groups, Map<String, Set<String>> tokens) {
    docs.asMap()
        .forEach(
            (name, doc) -> {
              Map<String, Reply> fields = doc.asMap();
              if (groups.test(fields.get("group").asText())) {
                tokens.put(name, tokensIn(doc).collect(Collectors.toCollection(TreeSet::new)));
                if (fields.containsKey("subcommands")) {
                  addCommands(fields.get("subcommands"), groups, tokens);
                }
              }
            });
  }

  /** The words in capitals, which leaves out signs such as {@code ~}. */
  private static Stream<String> tokensIn(Reply doc) {
    Map<String, Reply> fields = doc.asMap();
    return Stream.concat(
        Stream.ofNullable(fields.get("token"))
            .map(token -> token.asText().toUpperCase(Locale.ROOT))
            .filter(token -> token.matches("[A-Z].*")),
        Stream.ofNullable(fields.get("arguments"))
            .flatMap(arguments -> arguments.asList().stream())
            .flatMap(RedisDifferentialTest::tokensIn));
  }
}
