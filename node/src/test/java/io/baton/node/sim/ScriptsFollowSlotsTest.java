package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import org.junit.jupiter.api.Test;

class ScriptsFollowSlotsTest extends MoveScenario {
  private static final String INCREMENT = "return redis.call('INCR', KEYS[1])";
  private static final String INCREMENT_SHA = "61636018f4e6b5817b89791bbed242f93fa089e3";
  private static final String TWO_STEPS = "redis.call('INCR', KEYS[1]) %s " + INCREMENT;

  @Test
  void scriptsAndFunctionsWorkOnTheTargetsShardFromTheFirstRedirectOn() {
    source.run("EVAL", INCREMENT, 1, KEY);
    source.run("FUNCTION LOAD", library("lib", "bump", "redis.call('INCR', keys[1])"));
    Writer byScript = new Writer("EVALSHA " + INCREMENT_SHA + " 1 " + KEY, 3);
    Writer byFunction = new Writer("FCALL bump 1 " + KEY, 3);

    startMove();
    awaitState("success");
    sim.runFor(20);
    byScript.finish();
    byFunction.finish();
    awaitSuccess();

    assertThat(target.call("GET", KEY))
        .isEqualTo("" + (1 + byScript.acknowledged + byFunction.acknowledged));
    assertThat(targetReplica.call("SCRIPT SHOW", INCREMENT_SHA)).isEqualTo(INCREMENT);
    assertThat(targetReplica.call("FUNCTION LIST WITHCODE"))
        .isEqualTo(source.call("FUNCTION LIST WITHCODE"));
  }

  @Test
  void whatIsLoadedInMidMoveArrivesTooAndTheTargetKeepsItsOwn() {
    String own = target.call("SCRIPT LOAD", "return 'own'");
    target.run("FUNCTION LOAD", library("own", "own", "'own'"));
    source.run("FUNCTION LOAD", library("lib", "version", "1"));
    startSlowMove();

    source.run("SCRIPT FLUSH");
    source.run("SCRIPT LOAD", INCREMENT);
    source.run("FUNCTION LOAD REPLACE", library("lib", "version", "2"));
    awaitSuccess();

    assertThat(target.call("EVALSHA", INCREMENT_SHA, 1, KEY)).isEqualTo("1");
    assertThat(target.call("FCALL version 1", KEY)).isEqualTo("2");
    assertThat(target.call("EVALSHA", own, 0)).isEqualTo("own");
    assertThat(target.call("FCALL own 0")).isEqualTo("own");
  }

  @Test
  void aScriptLoadedOnTheFormerOwnerJustAfterAMoveIsRelayed() {
    startMove();
    awaitSuccess();

    source.run("SCRIPT LOAD", INCREMENT);
    sim.runFor(100);

    assertThat(target.call("EVALSHA", INCREMENT_SHA, 1, KEY)).isEqualTo("1");
  }

  @Test
  void aLibraryCanBeLoadedOnEveryShardInMidMove() {
    startSlowMove();

    source.run("FUNCTION LOAD", library("lib", "f", "1"));
    sim.runFor(100);

    assertThat(target.call("FUNCTION LOAD", library("lib", "f", "1"))).isEqualTo("lib");
    awaitSuccess();
  }

  @Test
  void anotherLibraryOfTheSameNameFailsTheMove() {
    source.run("FUNCTION LOAD", library("lib", "f", "'source'"));
    target.run("FUNCTION LOAD", library("lib", "f", "'target'"));

    startMove();

    awaitFailure("another library named lib");
    assertThat(target.call("FCALL f 0")).isEqualTo("target");
  }

  @Test
  void aClashThatArisesInMidMoveFailsItToo() {
    startSlowMove();
    source.run("FUNCTION LOAD", library("one", "f", "1"));
    target.run("FUNCTION LOAD", library("other", "f", "2"));

    awaitFailure("Function f already exists");
    assertThat(source.call("DBSIZE")).isEqualTo("100");
  }

  @Test
  void aCacheOfManyFramesArrivesWhole() {
    for (int i = 0; i < 100; i++) {
      source.run("SCRIPT LOAD", "return " + i + " --" + "x".repeat(10_000));
    }

    startMove();
    awaitSuccess();

    assertThat(target.info("number_of_cached_scripts")).isEqualTo("100");
    assertThat(targetReplica.info("number_of_cached_scripts")).isEqualTo("100");
  }

  @Test
  void aMoveNeverSplitsALongScript() {
    String script = TWO_STEPS.formatted(spin(1.5));
    startSlowMove();

    Answer answer = app.connect(source).send("EVAL", script, 1, KEY);
    sim.runFor(1400);

    assertThat(answer.isDone()).isFalse();
    assertThat(sourceReplica.call("DBSIZE")).isEqualTo("100");
    assertThat(target.jobs().getFirst().state()).isEqualTo("receiving");
    sim.runUntil("the script ends", answer::isDone);
    awaitSuccess();
    assertThat(answer.text()).isEqualTo("2");
    assertThat(target.call("GET", KEY)).isEqualTo("2");
  }

  @Test
  void aFailoverNeverSplitsALongScriptAndTheSuccessorCanRunIt() {
    String sha = source.call("SCRIPT LOAD", TWO_STEPS.formatted(spin(0.2)));
    Answer answer = app.connect(source).send("EVALSHA", sha, 1, KEY);
    sim.runFor(10);

    sourceReplica.run("CLUSTER FAILOVER");
    sim.pollUntil("it is promoted", () -> sourceReplica.info("role").equals("master"));

    assertThat(answer.text()).isEqualTo("2");
    assertThat(app.connect(sourceReplica).call("EVALSHA", sha, 1, KEY)).isEqualTo("4");
  }

  @Test
  void theBusKeepsBeatingWhileAScriptIsBusy() {
    source.run("CONFIG SET busy-reply-threshold 100");
    Answer answer = app.connect(source).send("EVAL", spin(60), 0);

    for (int waited = 0; waited < NODE_TIMEOUT_MILLIS * 3 / 2; waited += 100) {
      sim.runFor(100);
      assertThat(target.call("CLUSTER NODES")).doesNotContain("fail");
    }

    assertThat(source.call("PING")).startsWith("-BUSY");
    source.run("SCRIPT KILL");
    sim.runUntil("the script ends", answer::isDone);
    assertThat(answer.text()).contains("killed by user");
  }

  @Test
  void aScriptMayUseUndeclaredKeysOnlyWhereTheyAreServed() {
    String read = "return redis.call('EXISTS', ARGV[1])";

    assertThat(source.call("EVAL", read, 1, KEY, STAYING)).isEqualTo("0");
    assertThat(source.call("EVAL", read, 1, KEY, TARGETS_OWN)).contains("non local key");
    assertThat(source.call("EVAL", "#!lua\n" + read, 1, KEY, STAYING)).contains("the same slot");
    assertThat(source.call("EVAL", read, 1, TARGETS_OWN, KEY)).startsWith("-MOVED");
    assertThat(source.call("EVAL", "#!lua flags=no-cluster\n", 0)).contains("'no-cluster'");
  }

  @Test
  void aReplicaRunsScriptsThatOnlyReadAndRedirectsThoseDeclaredToWrite() {
    SimClient reader = app.connect(sourceReplica);
    reader.call("READONLY");

    assertThat(reader.call("EVAL", "return redis.call('EXISTS', KEYS[1])", 1, KEY)).isEqualTo("0");
    assertThat(reader.call("EVAL", INCREMENT, 1, KEY)).contains("non local key");
    assertThat(reader.call("EVAL", "#!lua\n" + INCREMENT, 1, KEY)).isEqualTo(movedTo(source));
  }

  static String library(String name, String function, String result) {
    return "#!lua name=%s\nredis.register_function('%s', function(keys) return %s end)"
        .formatted(name, function, result);
  }

  /** Lua that takes simulated time and little else: each collection ends a slice. */
  static String spin(double seconds) {
    return "local t = os.clock() while os.clock() < t + " + seconds + " do collectgarbage() end";
  }
}
