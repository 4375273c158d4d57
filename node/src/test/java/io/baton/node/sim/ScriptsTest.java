package io.baton.node.sim;

import static io.baton.node.sim.ScriptsFollowSlotsTest.library;
import static io.baton.node.sim.ScriptsFollowSlotsTest.spin;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptsTest extends Scenario {
  private static final String[] SETTINGS = {
    "save ''", "repl-diskless-sync-delay 0", "busy-reply-threshold 20", "lua-memory-limit 4mb"
  };
  private static final String TWO_STEPS =
      "redis.call('INCR', 'n') " + spin(0.01) + " return redis.call('INCR', 'n')";

  private final SimNode primary = sim.node("primary", SETTINGS).start();
  private final SimClient client = app.connect(primary);
  private final SimClient other = app.connect(primary);

  @Test
  void aPromotedReplicaHasWhatCameByFullSyncAndByTheStream() {
    String early = primary.call("SCRIPT LOAD", "return 'early'");
    primary.run("FUNCTION LOAD", library("early", "early", "'early'"));
    SimNode replica = replica();
    String late = primary.call("SCRIPT LOAD", "return 'late'");
    primary.run("FUNCTION LOAD", library("late", "late", "'late'"));
    awaitInStep(replica);

    primary.crash();
    replica.run("REPLICAOF NO ONE");

    assertThat(replica.call("EVALSHA", early, 0)).isEqualTo("early");
    assertThat(replica.call("EVALSHA", late, 0)).isEqualTo("late");
    assertThat(replica.call("FCALL early 0")).isEqualTo("early");
    assertThat(replica.call("FCALL late 0")).isEqualTo("late");
  }

  @Test
  void aScriptInUseOutlivesTheChurnOnBothNodesAndAFlushReachesBoth() {
    SimNode replica = replica();
    String used = primary.call("EVAL", "return redis.sha1hex(ARGV[1])", 0, "return 0");
    primary.run("EVAL", "return 0", 0);

    for (int i = 1; i <= 1200; i++) {
      primary.run("EVAL", "return " + i, 0);
      primary.run("EVALSHA", used, 0);
    }

    awaitInStep(replica);
    assertThat(replica.call("EVALSHA", used, 0)).isEqualTo("0");
    assertThat(primary.info("number_of_cached_scripts")).isEqualTo("500");
    assertThat(replica.info("number_of_cached_scripts")).isEqualTo("500");
    primary.run("SCRIPT FLUSH");
    awaitInStep(replica);
    assertThat(replica.info("number_of_cached_scripts")).isEqualTo("0");
  }

  @Test
  void scriptsAndFunctionsSurviveARestart() {
    String sha = primary.call("SCRIPT LOAD", "return 1");
    primary.run("FUNCTION LOAD", library("lib", "f", "2"));
    client.call("SAVE");

    primary.crash();
    primary.start();

    assertThat(primary.call("EVALSHA", sha, 0)).isEqualTo("1");
    assertThat(primary.call("FCALL f 0")).isEqualTo("2");
  }

  @Test
  void otherClientsWaitForALongScriptAndItsPipelineKeepsItsOrder() {
    Answer script = client.queue("EVAL", TWO_STEPS, 0);
    Answer next = client.send("INCRBY n 0");
    sim.runFor(5);

    assertThat(script.isDone()).isFalse();
    assertThat(other.call("GET n")).isEqualTo("2");
    sim.runUntil("the pipeline is answered", next::isDone);
    assertThat(List.of(script.text(), next.text())).containsExactly("2", "2");
  }

  @Test
  void aTransactionStaysWholeAroundLongScripts() {
    SimNode replica = replica();
    Answer popped = other.send("BLPOP list 0");
    client.call("MULTI");
    client.call("RPUSH list first");
    client.call("EVAL", TWO_STEPS, 0);
    client.call("EVAL", TWO_STEPS, 0);
    client.call("LPUSH list last");

    Answer exec = client.send("EXEC");
    sim.runFor(15);
    assertThat(replica.call("DBSIZE")).isEqualTo("0");
    sim.runUntil("both are answered", () -> exec.isDone() && popped.isDone());

    assertThat(exec.text()).isEqualTo("[1, 2, 4, 2]");
    assertThat(popped.text()).isEqualTo("[list, last]");
    awaitInStep(replica);
    assertThat(replica.call("GET n")).isEqualTo("4");
  }

  @Test
  void noKeyExpiresUnderAScript() {
    String script =
        "redis.call('SET', 'k', 1, 'PX', 1) " + spin(0.2) + " return redis.call('GET', 'k')";

    assertThat(client.call("EVAL", script, 0)).isEqualTo("1");
    assertThat(client.call("GET k")).isEqualTo(Answer.NIL);
  }

  @Test
  void aReplicaAppliesNothingUnderItsOwnScript() {
    SimNode replica = replica();
    Answer answer =
        app.connect(replica).send("EVAL_RO", spin(0.05) + " return redis.call('DBSIZE')", 0);
    sim.runFor(5);

    primary.run("SET k v");

    sim.runUntil("the script ends", answer::isDone);
    assertThat(answer.text()).isEqualTo("0");
    awaitInStep(replica);
    assertThat(replica.call("GET k")).isEqualTo("v");
  }

  @Test
  void aScriptOutlivesItsClient() {
    client.send("EVAL", TWO_STEPS, 0);
    sim.runFor(5);

    app.cutFrom(primary);

    assertThat(app.connect(primary).call("GET n")).isEqualTo("2");
  }

  @Test
  void onlyShutdownNosaveEndsAScriptThatHasWritten() {
    client.send("EVAL", "redis.call('SET', 'k', 1) " + spin(60), 0);
    sim.runFor(5);

    assertThat(other.call("SCRIPT KILL")).startsWith("-UNKILLABLE");
    assertThat(other.call("SHUTDOWN SAVE")).startsWith("-BUSY");
    other.send("SHUTDOWN NOSAVE");
    sim.runUntil("the node has stopped", () -> !primary.isUp());

    assertThat(primary.start().call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void sigtermWaitsForAScriptThatWrites() {
    primary.run("CONFIG SET save", "3600 1");
    client.send("EVAL", TWO_STEPS, 0);
    sim.runFor(5);

    primary.terminate();
    sim.runUntil("the node has stopped", () -> !primary.isUp());

    assertThat(primary.start().call("GET n")).isEqualTo("2");
  }

  @Test
  void sigtermKillsABusyScriptThatHasNotWritten() {
    client.send("EVAL", spin(60), 0);
    sim.runFor(5);

    primary.terminate();
    sim.runFor(50);

    assertThat(primary.isUp()).isFalse();
  }

  @Test
  void aCommandsErrorIsCountedOnceThoughItEndsTheScriptToo() {
    client.call("EVAL", "redis.call('SELECT', 99)", 0);
    client.call("EVAL", spin(0.001) + " return redis.pcall('SELECT', 99)", 0);

    assertThat(primary.info("total_error_replies")).isEqualTo("2");
    assertThat(primary.call("INFO commandstats")).containsPattern("cmdstat_eval:.*failed_calls=2");
  }

  @Test
  void aScriptCanKeepWritesFromReplicas() {
    SimNode replica = replica();
    String script =
        "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'a', 1)"
            + " redis.set_repl(redis.REPL_ALL) redis.call('SET', 'b', 1)";

    client.call("EVAL", script, 0);

    awaitInStep(replica);
    assertThat(primary.call("MGET a b")).isEqualTo("[1, 1]");
    assertThat(replica.call("KEYS *")).isEqualTo("[b]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local t = {} for i = 1, 60 do t = {t, t} end return t",
        "local t = {} for i = 1, 1e4 do t[i] = t end return t",
        "local s, t = ('x'):rep(1e6), {} for i = 1, 7000 do t[i] = s end redis.call('DEL',"
            + " unpack(t))",
        "redis.call('SETRANGE', 'k', 1e7, 'x') return #redis.call('GET', 'k')",
        "redis.call('SADD', 's', 1) return #redis.call('SRANDMEMBER', 's', -2e6)"
      })
  void aScriptThatNeedsTooMuchMemoryFailsAlone(String script) {
    primary.run("CONFIG SET busy-reply-threshold 0");

    assertThat(client.call("EVAL", script, 0)).startsWith("-ERR not enough memory");
    assertThat(client.call("EVAL", "return #('x'):rep(1e6)", 0)).isEqualTo("1000000");
  }

  @Test
  void theCacheAndTheLibrariesAreBounded() {
    String padding = " --" + "x".repeat(1_500_000);
    client.call("SCRIPT LOAD", "return 1" + padding);
    client.call("SCRIPT LOAD", "return 2" + padding);
    client.call("FUNCTION LOAD", library("a", "a", "1") + padding);
    client.call("FUNCTION LOAD", library("b", "b", "2") + padding);

    assertThat(client.call("SCRIPT LOAD", "return 3" + padding)).startsWith("-OOM");
    assertThat(client.call("FUNCTION LOAD", library("c", "c", "3") + padding))
        .endsWith("not enough memory");
    assertThat(client.call("FCALL a 0")).isEqualTo("1");
    client.call("FUNCTION DELETE b");
    assertThat(client.call("FUNCTION LOAD", library("c", "c", "3") + padding)).isEqualTo("c");
  }

  private SimNode replica() {
    SimNode replica = sim.node("replica", SETTINGS).start();
    replica.run("REPLICAOF", primary.endpoint().host(), primary.endpoint().port());
    awaitInStep(replica);
    return replica;
  }

  private void awaitInStep(SimNode replica) {
    sim.pollUntil("the replica is in step", () -> replica.isInStepWith(primary));
  }
}
