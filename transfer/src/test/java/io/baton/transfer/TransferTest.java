package io.baton.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.baton.net.Access;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.testkit.Baton;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From a standalone node into a cluster, both in this JVM. The keys a and b are apart. */
class TransferTest {
  @RegisterExtension static final Baton SOURCE = Baton.node();
  @RegisterExtension static final Baton TARGET = Baton.cluster(2, 0);

  @TempDir private Path dir;
  private final StringWriter output = new StringWriter();
  private final PrintWriter out = new PrintWriter(output);

  @BeforeEach
  void fill() {
    TARGET.nodes().forEach(node -> node.call("FLUSHALL"));
    SOURCE.primary().call("FLUSHALL");
    SOURCE.primary().call("MSET", "a", "1", "b", "2");
  }

  @Test
  void aBackupIsRestoredIntoOtherShardsButNotOverKeys() throws Exception {
    BackupWriter.save(at(SOURCE), Access.OPEN, dir, out);
    FileImporter.restore(dir, target(true), out);

    assertThat(output.toString()).contains("Saved 2 keys of 1 shard", "2 keys: no difference");
    assertThat(copyOf("b")).isEqualTo("2");
    assertThatIOException()
        .isThrownBy(() -> FileImporter.restore(dir, target(true), out))
        .withMessageContaining("is not empty");
  }

  @Test
  void aLiveSourceIsCopiedAndCompared() throws IOException {
    LiveImporter.prepare(at(SOURCE), Access.OPEN, target(true)).run(true, out);

    assertThat(output.toString()).contains("has caught up", "2 keys: no difference");
    assertThat(copyOf("a")).isEqualTo("1");
  }

  @Test
  void databasesBecomeWholeOnesWhichABackupKeeps() throws Exception {
    try (RespClient source = RespClient.connect(at(SOURCE), Duration.ofSeconds(30))) {
      source.require("SELECT", "3");
      source.require("MSET", "a", "3", "b", "3", "c", "3");
    }
    LiveImporter.prepare(at(SOURCE), Access.OPEN, target(true)).run(true, out);
    BackupWriter.save(at(TARGET), Access.OPEN, dir, out);
    TARGET.nodes().forEach(node -> node.call("FLUSHALL"));
    FileImporter.restore(dir, target(true), out);
    SOURCE.primary().call("FLUSHALL");
    LiveImporter.prepare(
            at(TARGET), Access.OPEN, new ImportTarget(at(SOURCE), Access.OPEN, false, true))
        .run(true, out);

    assertThat(TARGET.shardOf("3").primary().call("INFO", "keyspace").asText())
        .contains("db3:keys=3");
    assertThat(SOURCE.primary().call("INFO", "keyspace").asText())
        .contains("db0:keys=2", "db3:keys=3");
    assertThatIOException()
        .isThrownBy(() -> LiveImporter.prepare(at(SOURCE), Access.OPEN, target(true).into(4)))
        .withMessageContaining("uses only database 0");
  }

  @Test
  void aChosenDatabaseTakesTheSourceAndTheOthersStay() throws IOException {
    TARGET.shardOf("a").primary().call("SET", "a", "kept");
    Path log = dir.resolve("writes.aof");
    try (var file = Files.newOutputStream(log)) {
      for (String line : List.of("SET x 1", "FLUSHALL", "SET a 1", "RENAME a b")) {
        file.write(RespWriter.encode(line.split(" ", -1)));
      }
    }

    LiveImporter.prepare(at(SOURCE), Access.OPEN, target(true).into(4)).run(true, out);
    FileImporter.importFile(log, target(false).into(3), out);

    assertThat(copyOf("a")).isEqualTo("kept");
    assertThat(TARGET.shardOf("4").primary().call("INFO", "keyspace").asText())
        .contains("db4:keys=2");
    assertThat(TARGET.shardOf("3").primary().call("INFO", "keyspace").asText())
        .contains("db3:keys=1");
    assertThatIOException()
        .isThrownBy(() -> FileImporter.importFile(log, target(false).into(3), out))
        .withMessageContaining("database 3 of");
  }

  @Test
  void loggedWritesMaySpanSlots() throws IOException {
    Path log = dir.resolve("writes.aof");
    try (var file = Files.newOutputStream(log)) {
      for (String line :
          List.of("MSET a 1 b 2", "MULTI", "MSETNX c 3 d 4", "EXEC", "DEL a c", "RENAME b a")) {
        file.write(RespWriter.encode(line.split(" ", -1)));
      }
    }

    FileImporter.importFile(log, target(false), out);

    assertThat(List.of("a", "b", "c", "d"))
        .map(TransferTest::copyOf)
        .containsExactly("2", "nil", "nil", "4");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "{",
        "{\"version\":1,\"takenAt\":\"\"}",
        "{\"version\":1,\"takenAt\":\"\",\"shards\":[null]}",
        "{\"version\":1,\"takenAt\":\"\",\"shards\":[{\"slots\":\"0-16383\"}]}",
        "{\"version\":1,\"takenAt\":\"\",\"shards\":[]}",
        "{\"version\":2,\"takenAt\":\"\",\"shards\":[]}"
      })
  void aDamagedOrNewerDescriptionIsRefused(String json) throws IOException {
    Files.writeString(dir.resolve("backup.json"), json);

    assertThatIOException()
        .isThrownBy(() -> FileImporter.restore(dir, target(false), out))
        .withMessageContaining("backup.json: ");
  }

  private static String copyOf(String key) {
    return TARGET.shardOf(key).primary().call("GET", key) instanceof Reply.Bulk value
        ? value.toString()
        : "nil";
  }

  private static ImportTarget target(boolean verify) {
    return new ImportTarget(at(TARGET), Access.OPEN, false, verify);
  }

  private static Endpoint at(Baton nodes) {
    return new Endpoint(nodes.primary().host(), nodes.primary().port());
  }
}
