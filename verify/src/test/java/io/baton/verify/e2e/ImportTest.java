package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.bench.Keys;
import io.baton.verify.commands.Contents;
import io.baton.verify.commands.RandomWrites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code baton import}, {@code backup}, {@code restore} and {@code check}, as processes. */
class ImportTest {
  private static final String LIBRARY =
      "#!lua name=l\nredis.register_function('f', function() return 7 end)";

  @AutoClose private final Servers servers;
  private final Path dir;

  ImportTest(@TempDir Path dir) {
    this.dir = dir;
    servers = new Servers(dir);
  }

  @Test
  void aLiveRedisClusterIsFollowedThroughAFailoverIntoFewerShards() throws Exception {
    List<Endpoint> target = servers.cluster("baton", 2);
    try (var source =
        new LocalCluster(
            Programs.server("redis-server"),
            dir,
            List.of("--save", "", "--repl-diskless-sync-delay", "0"))) {
      source.form(source.startNodes(Ports.free(4)), 3);
      NodeProcess first = source.nodes().getFirst();
      NodeProcess successor = source.nodes().getLast();
      Keys ballast = new Keys(30_000, 0, KeySlot.COUNT / 3 - 1);
      ballast.loadInto(first);
      Invocation running;
      try (var traffic =
          new CheckedTraffic(StockClient.connect(StockClient.Library.JEDIS, first.endpoint()))) {
        traffic.awaitFullLap();
        running = new Invocation(dir, "import", first.endpoint(), target.getFirst(), "--verify");
        running.awaitOutput("Following");
        successor.require("CLUSTER", "FAILOVER");
        eventually(() -> assertThat(successor.self().isReplica()).isFalse());
        traffic.awaitFullLap();
        source.nodes().get(1).require("CLIENT", "KILL", "TYPE", "replica");
        traffic.awaitFullLap();
      }
      running.awaitOutput("Lag: 0 bytes");

      assertThat(running.interrupt().end(0))
          .contains("no difference")
          .doesNotContain("Copying " + first.endpoint());
      List<Endpoint> primaries =
          source.nodes().stream().skip(1).map(NodeProcess::endpoint).toList();
      assertThat(contents(target))
          .hasSize(ballast.count() + CheckedTraffic.KEYS)
          .isEqualTo(contents(primaries));
    }
  }

  @Test
  void everyWriteOfAStandaloneServerArrivesInACluster() throws Exception {
    Endpoint source = servers.valkey();
    List<Endpoint> target = servers.cluster("baton", 3);
    RespClient writer = servers.connect(source);
    RandomWrites writes =
        new RandomWrites(1, "SELECT|MOVE|SWAPDB|COPY.*DB|SORT.*(BY|GET)|BITFIELD");
    RandomWrites.addCollections(writer, 5, 30_000);
    writer.require("HEXPIRE", "hash30000", "100000", "FIELDS", "1", "element 7");
    writer.require("FUNCTION", "LOAD", LIBRARY);
    writes.send(writer, 500);
    try (var running = new Invocation(dir, "import", source, target.getLast(), "--verify")) {
      running.awaitOutput("Following");
      writes.send(writer, 3000);
      writer.require("FUNCTION", "LOAD", "REPLACE", LIBRARY.replace('7', '8'));

      assertThat(running.interrupt().end(0)).contains("no difference");
    }
    Contents.compare("imported", contents(target), contents(List.of(source)));
    assertThat(servers.connect(target.getFirst()).require("FCALL", "f", "0").asLong()).isEqualTo(8);
  }

  @Test
  void aSourceThatCannotGoOnIsCopiedAgainWithoutItsDeletedKeys() throws Exception {
    List<Endpoint> source = servers.cluster("valkey-server", 2, "--repl-backlog-size", "16kb");
    Endpoint address = servers.baton();
    RespClient target = servers.connect(address);
    RespClient first = servers.connect(source.getFirst());
    first.require("MSET", "{b}deleted", "v", "{b}kept", "v");
    servers.connect(source.getLast()).require("SET", "{a}other", "v");
    try (var running = new Invocation(dir, "import", source.getFirst(), address)) {
      running.awaitOutput("Following");
      first.require("MULTI");
      first.require("CLIENT", "KILL", "TYPE", "replica");
      first.require("DEL", "{b}deleted");
      for (int i = 0; i < 50; i++) {
        first.require("SET", "{b}large", "v".repeat(20_000));
      }
      first.require("EXEC");
      running.awaitOutput("again, since");
      running.interrupt().end(0);
    }

    assertThat(target.require("KEYS", "*").asList().stream().map(Reply::asText))
        .containsExactlyInAnyOrder("{b}kept", "{b}large", "{a}other");
  }

  @Test
  void aSourceThatRestartsEmptyDoesNotEmptyTheTarget() throws Exception {
    Endpoint target = servers.baton();
    try (var source =
        NodeProcess.start(
            Programs.server("valkey-server"),
            dir.resolve("source"),
            "--save",
            "",
            "--repl-diskless-sync-delay",
            "0")) {
      source.require("SET", "key", "the last copy");
      try (var running = new Invocation(dir, "import", source.endpoint(), target)) {
        running.awaitOutput("Following");
        source.kill();
        source.restart();

        assertThat(running.end(1)).contains("may have lost writes that the target has");
      }
    }
    assertThat(servers.connect(target).require("GET", "key").asText()).isEqualTo("the last copy");
  }

  @Test
  void theTargetsOwnFunctionsAreNotReplacedOrFlushedUnasked() throws Exception {
    Endpoint source = servers.baton();
    Endpoint target = servers.baton();
    servers.connect(source).require("FUNCTION", "LOAD", LIBRARY);
    RespClient own = servers.connect(target);
    own.require("FUNCTION", "LOAD", LIBRARY.replace('7', '8'));

    assertThat(new Invocation(dir, "import", source, target, "--once").end(1))
        .contains("another function library named l");
    assertThat(own.require("FCALL", "f", "0").asLong()).isEqualTo(8);
    try (var running = new Invocation(dir, "import", source, target, "--merge")) {
      running.awaitOutput("Following");
      servers.connect(source).require("FUNCTION", "FLUSH");

      assertThat(running.end(1)).contains("functions were flushed");
    }
    assertThat(own.require("FCALL", "f", "0").asLong()).isEqualTo(7);
  }

  @Test
  void onlyTheSourceExpiresKeysWhileItIsImported() throws Exception {
    Endpoint node = servers.baton();
    RespClient importer = servers.connect(node);
    RespClient other = servers.connect(node);
    importer.require("CLIENT", "IMPORT-SOURCE", "ON");
    importer.require("SET", "renewed", "v", "PXAT", "1");
    importer.require("SET", "gone", "v", "PXAT", "1");

    assertThat(other.require("EXISTS", "renewed").asLong()).isZero();
    assertThat(importer.require("PERSIST", "renewed").asLong()).isOne();
    importer.close();
    eventually(() -> assertThat(other.require("DBSIZE").asLong()).isOne());
  }

  @Test
  void keysThatARedisTargetExpiresTooEarlyAreCopiedAgain() throws Exception {
    Endpoint source = servers.baton("--repl-diskless-sync-delay", "0");
    Endpoint target = servers.peer("redis-server");
    RespClient writer = servers.connect(source);
    // For this client no deadline passes, as if its writes were renewals that arrive late.
    writer.require("CLIENT", "IMPORT-SOURCE", "ON");
    writer.require("SET", "renewed", "v", "PXAT", "1");
    writer.require("SET", "counter", "41", "PXAT", "1");

    try (var running = new Invocation(dir, "import", source, target)) {
      running.awaitOutput("Following");
      writer.require("PERSIST", "renewed");
      writer.require("INCR", "counter");
      writer.require("EXPIRE", "counter", "1000");
      assertThat(running.interrupt().end(0)).contains("Copied 2 keys again", "no difference");
    }

    Contents.compare("imported", contents(List.of(target)), contents(List.of(source)));
  }

  @Test
  void aLogWithDeadlinesIsNotReplayedIntoATargetThatWouldExpireThem() throws Exception {
    Path log = dir.resolve("appendonly.aof");
    Files.write(log, RespWriter.encode("SET", "renewed", "v", "PXAT", "1"));
    Files.write(log, RespWriter.encode("PERSIST", "renewed"), StandardOpenOption.APPEND);
    Endpoint target = servers.valkey();

    assertThat(new Invocation(dir, "import", log, target).end(1)).contains("import-mode yes");

    servers.connect(target).require("CONFIG", "SET", "import-mode", "yes");
    new Invocation(dir, "import", log, target).end(0);
    assertThat(servers.connect(target).require("GET", "renewed").asText()).isEqualTo("v");
  }

  @Test
  void nothingIsImportedByAUserWhoMayNotStopExpiry() throws Exception {
    Endpoint source = servers.baton("--repl-diskless-sync-delay", "0");
    Endpoint target = servers.baton();
    servers.connect(source).require("SET", "key", "value");
    RespClient reader = servers.connect(target);
    reader.require("ACL", "SETUSER", "default", "-client|import-source");

    assertThat(new Invocation(dir, "import", source, target, "--once").end(1))
        .contains(target + " refused CLIENT IMPORT-SOURCE", "+client|import-source");
    assertThat(reader.require("DBSIZE").asLong()).isZero();
  }

  @Test
  void norIsALibraryByOneWhoMayNotSeeWhatItWouldReplace() throws Exception {
    Endpoint source = servers.baton("--repl-diskless-sync-delay", "0");
    Endpoint target = servers.baton();
    String library = "#!lua name=lib\nredis.register_function('f', function() return %d end)";
    servers.connect(source).require("FUNCTION", "LOAD", library.formatted(1));
    RespClient owner = servers.connect(target);
    owner.require("FUNCTION", "LOAD", library.formatted(2));
    owner.require("ACL", "SETUSER", "default", "-function|list");

    assertThat(new Invocation(dir, "import", source, target, "--once").end(1))
        .contains("+function|list");
    assertThat(owner.require("FCALL", "f", "0").asLong()).isEqualTo(2);
  }

  @Test
  void verifyingNamesWhatDiffers() throws Exception {
    Endpoint source = servers.baton();
    Endpoint target = servers.baton();
    servers
        .connect(source)
        .require("MSET", "changed", "v", "deleted", "v", "timed", "v", "same", "v");
    try (var running = new Invocation(dir, "import", source, target, "--verify")) {
      running.awaitOutput("Following");
      RespClient meddler = servers.connect(target);
      meddler.require("MSET", "changed", "w", "extra\n", "v");
      meddler.require("DEL", "deleted");
      meddler.require("EXPIRE", "timed", "1000");

      assertThat(running.interrupt().end(1))
          .contains(
              "\"changed\" in database 0 has another value",
              "\"deleted\" in database 0 is missing from the target",
              "\"timed\" in database 0 has another deadline",
              "\"extra\\n\" in database 0 is only in the target",
              "differ in 4 keys");
    }
    assertThat(new Invocation(dir, "import", source, target).end(1)).contains("is not empty");
  }

  @Test
  void aBackupIsRestoredOntoAnotherNumberOfShards() throws Exception {
    Endpoint origin = servers.valkey("--dir", dir.toString());
    RespClient writer = servers.connect(origin);
    RandomWrites.addCollections(writer, 5, 700);
    writer.require("FUNCTION", "LOAD", LIBRARY);
    writer.require("SAVE");
    List<Endpoint> three = servers.cluster("baton", 3);
    List<Endpoint> two = servers.cluster("baton", 2);
    Path backup = dir.resolve("backup");

    new Invocation(dir, "import", dir.resolve("dump.rdb"), three.getFirst()).end(0);
    assertThat(new Invocation(dir, "backup", three.getLast(), backup).end(0))
        .contains("12 keys of 3 shards");
    Path last = backup.resolve("shard-3.rdb");
    for (Path written : List.of(backup, last, backup.resolve("backup.json"))) {
      assertThat(Files.getPosixFilePermissions(written))
          .allMatch(permission -> permission.name().startsWith("OWNER"));
    }
    byte[] whole = Files.readAllBytes(last);
    Files.write(last, Arrays.copyOf(whole, whole.length - 1));
    assertThat(new Invocation(dir, "restore", backup, two.getFirst()).end(1))
        .contains("shard-3.rdb: the snapshot is cut short at byte");
    assertThat(contents(two)).isEmpty();
    Files.write(last, whole);
    assertThat(new Invocation(dir, "restore", backup, two.getFirst(), "--verify").end(0))
        .contains("Compared 12 keys: no difference");

    Contents.compare("restored", contents(two), contents(List.of(origin)));
    assertThat(servers.connect(two.getLast()).require("FCALL", "f", "0").asLong()).isEqualTo(7);
  }

  @Test
  void noBackupIsTakenWhileASlotIsOpen() throws Exception {
    List<Endpoint> cluster = servers.cluster("baton", 2);
    String other = servers.connect(cluster.getLast()).require("CLUSTER", "MYID").asText();
    servers.connect(cluster.getFirst()).require("CLUSTER", "SETSLOT", "0", "MIGRATING", other);

    assertThat(new Invocation(dir, "backup", cluster.getLast(), dir.resolve("backup")).end(1))
        .contains("slots are moving");
  }

  @Test
  void anAppendOnlyFileIsCheckedAndImported() throws Exception {
    Endpoint origin =
        servers.valkey("--dir", dir.toString(), "--appendonly", "yes", "--appendfsync", "always");
    RespClient writer = servers.connect(origin);
    writer.require("SELECT", "2");
    writer.require("RPUSH", "list", "a", "b");
    writer.require("LPOP", "list");
    servers.kill(origin);
    Path log = dir.resolve("appendonlydir");
    Path increment = log.resolve("appendonly.aof.1.incr.aof");
    String whole = Files.readString(increment, ISO_8859_1);
    Endpoint target = servers.baton();

    assertThat(new Invocation(dir, "check", log).end(0))
        .contains("Snapshot by Valkey", "2 logged writes", "is whole");
    Files.writeString(increment, whole.replace("$1\r\na", "$1\r\naa"), ISO_8859_1);
    assertThat(new Invocation(dir, "check", log).end(1))
        .contains(increment + ": invalid CRLF in request at byte 23");
    Files.writeString(increment, whole + "*2\r\n$3", ISO_8859_1);
    assertThat(new Invocation(dir, "check", log).end(1)).contains("unfinished write of 6 bytes");
    new Invocation(dir, "import", log, target).end(0);
    RespClient reader = servers.connect(target);
    reader.require("SELECT", "2");
    assertThat(reader.require("LRANGE", "list", "0", "-1").asList())
        .extracting(Reply::asText)
        .containsExactly("b");
  }

  private Map<String, List<Object>> contents(List<Endpoint> primaries) throws IOException {
    Map<String, List<Object>> all = new TreeMap<>();
    for (Endpoint primary : primaries) {
      all.putAll(Contents.of(servers.connect(primary), 1, true));
    }
    return all;
  }
}
