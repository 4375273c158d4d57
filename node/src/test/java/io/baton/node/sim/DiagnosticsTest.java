package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.JvmPauses;
import io.baton.protocol.resp.Reply;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** COMMANDLOG, LATENCY, MEMORY and the figures in INFO that follow from what a node does. */
class DiagnosticsTest extends Scenario {
  private final SimNode node =
      sim.node("node", "save ''", "repl-diskless-sync-delay 0", "latency-monitor-threshold 10")
          .start();

  @Test
  void largeRequestsAndRepliesEachHaveTheirLog() {
    node.run("CONFIG SET commandlog-request-larger-than 1000 commandlog-reply-larger-than 1000");
    node.run("SET small x");
    node.run("SET big", "v".repeat(1000));
    node.run("GET small");
    node.run("GET big");

    assertThat(logged("large-request")).containsExactly("1031 SET big");
    assertThat(logged("LARGE-REPLY")).containsExactly("1009 GET big");
    node.run("COMMANDLOG RESET large-request");
    assertThat(node.call("COMMANDLOG LEN large-request")).isEqualTo("0");
    assertThat(node.call("COMMANDLOG LEN large-reply")).isEqualTo("1");
    node.run("CONFIG SET commandlog-large-reply-max-len 0");
    assertThat(logged("large-reply")).isEmpty();
    assertThat(node.call("COMMANDLOG LEN other")).startsWith("-ERR type should be one of");
  }

  @Test
  void commandThatBlocksOrIsSuspendedIsLoggedOnce() {
    node.run("CONFIG SET commandlog-request-larger-than 1000 commandlog-reply-larger-than 1000");
    SimClient client = app.connect(node);
    client.send("BLPOP list", "k".repeat(1000), 0);
    sim.pollUntil("it is blocked", () -> node.call("INFO clients").contains("blocked_clients:1"));
    node.run("RPUSH list", "v".repeat(1000));
    node.run("EVAL", "for i = 1, 3e6 do end return string.rep('x', 1000)", 0);

    assertThat(logged("large-request")).hasSize(2).last().asString().endsWith("BLPOP list");
    assertThat(logged("large-reply"))
        .satisfiesExactly(
            script -> assertThat(script).startsWith("1009 EVAL"),
            pop -> assertThat(pop).isEqualTo("1023 BLPOP list"));
  }

  @Test
  void entryIsCutAsTheDirectivesSay() {
    node.run(
        "CONFIG SET slowlog-log-slower-than 0 slowlog-entry-max-argc 3 slowlog-entry-max-string-len"
            + " 4");
    node.run("SADD longer a b c");

    assertThat(node.call("COMMANDLOG GET 1 slow"))
        .contains("long... (2 more bytes)", "... (3 more arguments)");
  }

  @Test
  void holdsAreSpikesOfWhichASecondKeepsItsLongest() {
    sim.runFor(1000 - node.clock().wallMillis() % 1000);
    pause(100);
    pause(5);
    pause(50);
    sim.runFor(1000);
    pause(20);

    assertThat(node.run("LATENCY HISTORY hold").asList())
        .extracting(sample -> sample.asList().getLast().asLong())
        .containsExactly(100L, 20L);
    assertThat(node.run("LATENCY LATEST").asList().getFirst().asList().subList(2, 6))
        .extracting(Reply::asLong)
        .containsExactly(20L, 100L, 170L, 3L);
    assertThat(node.call("LATENCY GRAPH hold"))
        .startsWith("hold - high 100 ms, low 20 ms")
        .contains("#".repeat(60) + " 100 ms", " " + "#".repeat(12) + " 20 ms");
    assertThat(node.call("LATENCY DOCTOR")).contains("hold: count 3, mean 56 ms, worst 100 ms");
    assertThat(node.call("LATENCY RESET command")).isEqualTo("0");
    assertThat(node.call("LATENCY RESET")).isEqualTo("1");
    assertThat(node.call("LATENCY GRAPH hold")).startsWith("-ERR No samples");
  }

  @Test
  void pausesOfTheJvmAreToldApart() {
    node.setPauses(new JvmPauses(500, 600));
    sim.runFor(100);
    node.setPauses(new JvmPauses(530, 700));
    sim.runFor(100);

    assertThat(node.run("LATENCY LATEST").asList())
        .extracting(row -> row.asList().getFirst().asText() + " " + row.asList().get(2).asLong())
        .containsExactly("collection 30", "safepoint 70");
  }

  @Test
  void slowDiskIsASpikeAndALateFsync() {
    node.run("CONFIG SET appendonly yes appendfsync always");
    sim.pollUntil("the base is written", () -> node.info("aof_rewrites").equals("1"));
    node.disk().setDelay(3000);
    node.run("SET a 1");
    assertThat(node.run("LATENCY HISTORY aof-fsync-always").asList()).isNotEmpty();

    node.run("CONFIG SET appendfsync everysec");
    node.run("SET a 2");
    sim.pollUntil("an fsync is late", () -> !node.info("aof_delayed_fsync").equals("0"));
    assertThat(node.info("aof_last_rewrite_time_sec")).isEqualTo("0");
  }

  @Test
  void nothingIsRecordedWithoutAThreshold() {
    node.run("CONFIG SET latency-monitor-threshold 0");
    pause(100);

    assertThat(node.run("LATENCY LATEST").asList()).isEmpty();
    assertThat(node.call("LATENCY DOCTOR")).contains("disabled");
  }

  @Test
  void histogramOfAContainerHasItsSubcommands() {
    node.run("SET a 1");
    node.run("SET a 2");
    node.run("SETNX a 2");
    node.run("CONFIG GET port");

    List<Reply> reply = node.run("LATENCY HISTOGRAM SET config unknown").asList();

    assertThat(List.of(reply.get(0).asText(), reply.get(2).asText()))
        .containsExactlyInAnyOrder("set", "config|get");
    assertThat(reply).hasSize(4);
    List<Reply> set = node.run("LATENCY HISTOGRAM set").asList().getLast().asList();
    assertThat(List.of(set.get(1).asLong(), set.getLast().asList().getLast().asLong()))
        .containsOnly(2L);
  }

  @Test
  void memoryDoctorNamesWhatIsWrong() {
    fill(node, "key", 100, 10_000);
    assertThat(node.call("MEMORY DOCTOR")).startsWith("Nothing is wrong");

    node.run("CONFIG SET maxmemory 500kb");
    sim.runFor(1000);

    assertThat(node.call("MEMORY DOCTOR")).contains("more than maxmemory");
    assertThat(Long.parseLong(node.info("current_eviction_exceeded_time"))).isBetween(900L, 1000L);
    node.run("CONFIG SET maxmemory 0");
    sim.runFor(100);
    assertThat(node.info("current_eviction_exceeded_time")).isEqualTo("0");
    assertThat(Long.parseLong(node.info("total_eviction_exceeded_time"))).isBetween(900L, 1000L);
  }

  @Test
  void bothEndsCountASync() {
    fill(node, "key", 100, 10_000);
    SimNode replica =
        sim.node("replica", "replicaof " + node.address() + " " + node.endpoint().port()).start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    fill(node, "key", 100, 10_000);
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));

    assertThat(replica.info("rdb_last_load_keys_loaded")).isEqualTo("100");
    assertThat(Long.parseLong(node.info("total_net_repl_output_bytes")))
        .isBetween(2_000_000L, 2_020_000L);
    assertThat(Long.parseLong(replica.info("total_net_repl_input_bytes")))
        .isBetween(2_000_000L, 2_020_000L);
  }

  @Test
  void replicaCountsFromWhenItsLinkWentDown() {
    SimNode replica =
        sim.node("replica", "replicaof " + node.address() + " " + node.endpoint().port()).start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    sim.runFor(5000);
    node.crash();
    sim.runFor(2500);

    assertThat(replica.info("master_link_down_since_seconds")).isEqualTo("2");
  }

  @Test
  void codesThatScriptsMakeUpDoNotCrowdOutTheNodesOwn() {
    for (int code = 0; code < 130; code++) {
      node.call("EVAL", "return redis.error_reply(ARGV[1] .. ' text')", 0, code);
    }
    node.call("GET");

    assertThat(node.info("errorstat_ERRORSTATS_OVERFLOW")).isEqualTo("count=2");
    assertThat(node.info("errorstat_ERR")).isEqualTo("count=1");
  }

  @Test
  void blockedCommandCountsWhenItEndsUnlessItIsRefused() {
    node.run("ACL SETUSER worker on nopass ~* +@all");
    SimClient worker = app.connect(node);
    worker.call("AUTH worker any");
    worker.send("BLPOP list 0");
    sim.pollUntil("it is blocked", () -> node.info("blocked_clients").equals("1"));
    assertThat(node.call("INFO commandstats")).doesNotContain("blpop");
    node.run("RPUSH list first");
    assertThat(node.call("INFO commandstats")).containsPattern("blpop:calls=1,.*rejected_calls=0");

    worker.send("BLPOP list 0");
    sim.pollUntil("it is blocked", () -> node.info("blocked_clients").equals("1"));
    node.run("ACL SETUSER worker resetkeys");
    node.run("RPUSH list second");

    assertThat(node.call("INFO commandstats")).containsPattern("blpop:calls=1,.*rejected_calls=1");
  }

  @Test
  void knobForValkeysTestsIsFoundOnlyByName() {
    assertThat(node.call("CONFIG GET *")).doesNotContain("key-load-delay");
    assertThat(node.call("CONFIG GET key-load-delay")).contains("key-load-delay");
  }

  @Test
  void scriptWithoutKeysHasNoneToPick() {
    assertThat(node.run("COMMAND GETKEYS EVAL script 0").asList()).isEmpty();
    assertThat(node.call("COMMAND GETKEYS ZUNION 0 a")).startsWith("-ERR Invalid arguments");
  }

  @Test
  void memoryKeptForAReplicaThatLagsIsShownAsItsOwn() {
    node.run("CONFIG SET repl-backlog-size 1mb");
    SimNode replica =
        sim.node("replica", "replicaof " + node.address() + " " + node.endpoint().port()).start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    replica.pause();
    for (int i = 0; i < 16; i++) {
      fill(node, "key", 100, 10_000);
    }
    sim.runFor(100);

    assertThat(Long.parseLong(node.info("mem_clients_slaves"))).isBetween(10_000_000L, 16_000_000L);
    assertThat(node.call("MEMORY DOCTOR")).contains("replicas that lag");
  }

  private void pause(long millis) {
    node.run("CLIENT PAUSE 10000 WRITE");
    sim.runFor(millis);
    node.run("CLIENT UNPAUSE");
  }

  /** Each entry's value, command and first argument, the newest first. */
  private List<String> logged(String log) {
    return node.run("COMMANDLOG GET -1", log).asList().stream()
        .map(Reply::asList)
        .map(
            entry ->
                entry.get(2).asLong()
                    + " "
                    + entry.get(3).asList().get(0).asText()
                    + " "
                    + entry.get(3).asList().get(1).asText())
        .toList();
  }
}
