package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.net.Access;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.remote.Redirect;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.NodeView;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.transfer.ImportTarget;
import io.baton.transfer.LiveImporter;
import io.baton.verify.commands.Contents;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A live import, while slots move in its source and are written to before, during and after that.
 */
class ImportReshardingTest {
  /** Each is the hash tag of one slot. The first two start on the first of two shards. */
  private static final List<String> TAGS = List.of("{b}", "{c}", "{a}");

  @AutoClose private final Servers servers;
  private final StringWriter output = new StringWriter();
  private final List<Endpoint> nodes = new ArrayList<>();
  private final Map<Endpoint, RespClient> clients = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private String program = "";

  ImportReshardingTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @CsvSource({"redis-server, false", "baton, true"})
  void slotsMoveAwayAndBackAndToAShardThatComesAndGoes(String source, boolean wholeSlots)
      throws Exception {
    startSource(source);
    Endpoint first = nodes.getFirst();
    Endpoint second = nodes.get(1);
    Endpoint added = servers.any(program, "--cluster-enabled", "yes");
    nodes.add(added);
    at(first).require("CLUSTER", "MEET", added.host(), "" + added.port());
    Endpoint target = servers.baton();
    Running running = new Running(new ImportTarget(target, Access.OPEN, false, true));
    eventually(
        () ->
            assertThat(at(added).fields("CLUSTER", "INFO").text("cluster_state")).isEqualTo("ok"));
    eventually(() -> assertThat(at(second).topology().member(id(added))).isPresent());

    move("{b}", first, second, wholeSlots);
    move("{b}", second, first, wholeSlots);
    move("{c}", first, added, wholeSlots);
    move("{a}", second, first, wholeSlots);
    eventually(
        () -> {
          write();
          assertThat(output.toString()).contains("again, now from " + first);
        });
    eventually(
        () ->
            assertThat(at(added).fields("INFO", "replication").number("connected_slaves")).isOne());
    move("{c}", added, second, wholeSlots);

    assertThat(running.end()).contains("no difference").doesNotContain("cannot go on");
    Contents.compare("imported", contents(List.of(target)), contents(List.of(first, second)));
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"redis-server, true", "valkey-server, true", "valkey-server, false", "baton, false"})
  void theSameHoldsForEveryOtherKindOfMove(String source, boolean wholeSlots) throws Exception {
    slotsMoveAwayAndBackAndToAShardThatComesAndGoes(source, wholeSlots);
  }

  @Test
  void aMergeKeepsTheTargetsOwnKeysInASlotThatMoves() throws Exception {
    startSource("valkey-server");
    Endpoint target = servers.baton();
    at(target).require("MSET", "{b}own", "1", "{b}shared", "1");
    at(nodes.getFirst()).require("SET", "{b}shared", "2");
    Running running = new Running(new ImportTarget(target, Access.OPEN, true, true));

    move("{b}", nodes.getFirst(), nodes.get(1), true);
    at(nodes.get(1)).require("DEL", "{b}shared");

    assertThat(running.end()).contains("no difference");
    assertThat(at(target).require("DEL", "{b}own").asLong()).isOne();
    Contents.compare("merged", contents(List.of(target)), contents(nodes));
  }

  /** An import in this process, which has made its first copy. */
  private final class Running {
    private final FutureTask<Void> task;
    private final Thread thread;

    Running(ImportTarget target) throws IOException {
      LiveImporter importer = LiveImporter.prepare(nodes.getFirst(), Access.OPEN, target);
      task =
          new FutureTask<>(
              () -> {
                importer.run(false, new PrintWriter(output));
                return null;
              });
      thread = Thread.ofPlatform().daemon().start(task);
      eventually(() -> assertThat(output.toString()).contains("Following"));
    }

    String end() throws Exception {
      thread.interrupt();
      assertThat(thread.join(Duration.ofMinutes(1))).as(output::toString).isTrue();
      task.get();
      return output.toString();
    }
  }

  private void startSource(String source) throws IOException {
    program = source;
    nodes.addAll(servers.cluster(program, 2));
    write();
  }

  private void move(String tag, Endpoint from, Endpoint to, boolean wholeSlot) throws IOException {
    int number = KeySlot.of(tag.getBytes(US_ASCII));
    String slot = "" + number;
    if (wholeSlot) {
      // A peer refuses while it clears up after the last move.
      eventually(
          () -> {
            if (program.equals("redis-server")) {
              at(to).require("CLUSTER", "MIGRATION", "IMPORT", slot, slot);
            } else {
              at(from).require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", id(to));
            }
          });
    } else {
      at(to).require("CLUSTER", "SETSLOT", slot, "IMPORTING", id(from));
      at(from).require("CLUSTER", "SETSLOT", slot, "MIGRATING", id(to));
      for (Reply key : at(from).require("CLUSTER", "GETKEYSINSLOT", slot, "1000").asList()) {
        at(from).require("MIGRATE", to.host(), "" + to.port(), key.asText(), "0", "10000");
        write();
      }
      for (Endpoint node : List.of(to, from)) {
        at(node).call("CLUSTER", "SETSLOT", slot, "NODE", id(to));
      }
    }
    eventually(
        () -> {
          write();
          for (Endpoint node : nodes) {
            assertThat(at(node).topology().owner(number).map(NodeView::id)).contains(id(to));
          }
        });
  }

  /** None of these writes may be lost or repeated, and keys come and go. */
  private void write() throws IOException {
    for (int i = 0; i < 20; i++) {
      String tag = TAGS.get(random.nextInt(TAGS.size()));
      String key = tag + random.nextInt(10);
      List<String> command =
          random.nextInt(8) == 0
              ? List.of("DEL", key)
              : List.of("RPUSH", key, "" + random.nextInt());
      Endpoint node = nodes.getFirst();
      Reply reply = at(node).call(command.toArray(String[]::new));
      // Nodes may disagree for a moment, and the write is then given up.
      for (int hop = 0; hop < 3 && Redirect.of(reply, node).isPresent(); hop++) {
        Redirect redirect = Redirect.of(reply, node).orElseThrow();
        node = redirect.target();
        if (redirect instanceof Redirect.Ask) {
          at(node).require("ASKING");
        }
        reply = at(node).call(command.toArray(String[]::new));
      }
    }
  }

  private String id(Endpoint node) throws IOException {
    return at(node).require("CLUSTER", "MYID").asText();
  }

  private RespClient at(Endpoint node) throws IOException {
    if (!clients.containsKey(node)) {
      clients.put(node, servers.connect(node));
    }
    return clients.get(node);
  }

  private Map<String, List<Object>> contents(List<Endpoint> primaries) throws IOException {
    Map<String, List<Object>> all = new TreeMap<>();
    for (Endpoint primary : primaries) {
      all.putAll(Contents.of(servers.connect(primary), 1, true));
    }
    return all;
  }
}
