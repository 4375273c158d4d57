package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** MIGRATE between two standalone servers. */
class MigrateTest extends Scenario {
  private final SimNode source = sim.node("source", "repl-diskless-sync-delay 0").start();
  private final SimNode target = sim.node("target").start();
  private final SimClient operator = app.connect(source);

  @Test
  void keysMoveWithTheirDeadlinesOverOneLink() {
    fill(source, "key", 1000, 5000);
    source.run("EXPIRE key7 100");
    List<Object> options = new ArrayList<>(List.of("KEYS", "absent", "key7"));
    IntStream.range(1, 1000).forEach(i -> options.add("key" + i));

    assertThat(migrate("", 3, options.toArray()).text()).isEqualTo("OK");
    assertThat(migrate("key0", 3).text()).isEqualTo("OK");
    assertThat(migrate("key0", 3).text()).isEqualTo("NOKEY");

    assertThat(source.call("DBSIZE")).isEqualTo("0");
    target.run("SELECT 3");
    assertThat(target.call("DBSIZE")).isEqualTo("1000");
    assertThat(target.call("TTL key7")).isEqualTo("100");
    assertThat(target.call("CLIENT LIST")).containsOnlyOnce("cmd=restore");
    assertThat(source.info("migrate_cached_sockets")).isEqualTo("1");
    sim.pollUntil(
        "the idle link is closed", () -> !target.call("CLIENT LIST").contains("cmd=restore"));
  }

  @Test
  void onlyKeysThatTheTargetTookAreDeleted() {
    source.run("MSET busy new free new");
    target.run("SET busy old");

    assertThat(migrate("", 0, "KEYS", "busy", "free").text())
        .isEqualTo(
            "-ERR Target instance replied with error: BUSYKEY Target key name already exists.");
    assertThat(source.call("KEYS *")).isEqualTo("[busy]");

    assertThat(migrate("busy", 0, "COPY", "REPLACE").text()).isEqualTo("OK");
    assertThat(source.call("KEYS *")).isEqualTo("[busy]");
    assertThat(target.call("MGET busy free")).isEqualTo("[new, new]");
  }

  @Test
  void nothingIsSentIfTheTargetRefusesTheDatabaseOrThePassword() {
    source.run("SET key value");
    assertThat(migrate("key", 99).text()).endsWith("DB index is out of range");
    assertThat(migrate("key", 0, "AUTH2", "nobody", "secret").text()).contains("WRONGPASS");
    assertThat(target.call("DBSIZE")).isEqualTo("0");

    assertThat(migrate("", 0, "AUTH2", "default", "keys", "KEYS", "key").text()).isEqualTo("OK");
    assertThat(target.call("GET key")).isEqualTo("value");
  }

  @Test
  void onlyWritesToItsKeysWaitForASlowTarget() {
    source.run("SET key 1");
    target.pause();
    Answer migrated = migrate("key", 0);
    sim.runFor(50);
    Answer incremented = app.connect(source).send("INCRBY key 10");
    SimClient transaction = app.connect(source);
    transaction.call("MULTI");
    transaction.call("INCRBY key 100");
    Answer executed = transaction.send("EXEC");
    sim.runFor(50);

    assertThat(source.call("GET key")).isEqualTo("1");
    assertThat(source.call("INCR other")).isEqualTo("1");
    assertThat(List.of(migrated, incremented, executed)).noneMatch(Answer::isDone);

    target.resume();
    assertThat(migrated.text()).isEqualTo("OK");
    assertThat(incremented.text()).isEqualTo("10");
    assertThat(executed.text()).isEqualTo("[110]");
    assertThat(target.call("GET key")).isEqualTo("1");
  }

  @Test
  void keysStayWhenTheTargetIsSilentOrDown() {
    source.run("SET key 1");
    target.pause();
    assertThat(migrate("key", 0).text())
        .isEqualTo("-IOERR error or timeout reading to target instance");
    target.crash();
    assertThat(migrate("key", 0).text())
        .isEqualTo("-IOERR error or timeout writing to target instance");
    assertThat(source.call("INCR key")).isEqualTo("2");
  }

  @Test
  void linkThatDiedWhileIdleIsReplaced() {
    source.run("MSET first 1 second 2");
    assertThat(migrate("first", 0).text()).isEqualTo("OK");
    target.losePower();
    target.start();
    assertThat(migrate("second", 0).text()).isEqualTo("OK");
    assertThat(target.call("GET second")).isEqualTo("2");
  }

  @Test
  void sourceThatBecomesAReplicaMeanwhileDeletesNothing() {
    SimNode successor = sim.node("successor").start();
    source.run("SET key 1");
    successor.run("REPLICAOF", source.address(), source.endpoint().port());
    sim.pollUntil("it is in step", () -> successor.isInStepWith(source));
    target.pause();
    Answer migrated = migrate("key", 0);
    sim.runFor(10);
    successor.run("REPLICAOF NO ONE");
    source.run("REPLICAOF", successor.address(), successor.endpoint().port());
    target.resume();

    assertThat(migrated.text()).startsWith("-ERR This node stopped serving the keys");
    assertThat(source.call("GET key")).isEqualTo("1");
  }

  @Test
  void badRequestsAreRefused() {
    source.run("SET key 1");
    assertThat(migrate("key", 0, "KEYS", "key").text()).contains("must be set to the empty string");
    assertThat(migrate("key", 0, "AUTH").text()).isEqualTo("-ERR syntax error");
    assertThat(source.call("MIGRATE", target.address(), "70000", "key", 0, 10))
        .isEqualTo("-ERR Invalid port");
    source.run("SET large", "v".repeat(2_000_000));
    source.run("CONFIG SET client-query-buffer-limit 1mb");
    assertThat(migrate("large", 0).text()).contains("exceeds client-query-buffer-limit");
    operator.call("MULTI");
    migrate("key", 0);
    assertThat(operator.call("EXEC")).contains("cannot wait for its target");
    assertThat(source.call("GET key")).isEqualTo("1");
  }

  private Answer migrate(String key, int database, Object... options) {
    List<Object> arguments =
        new ArrayList<>(List.of(target.address(), target.endpoint().port(), key, database, 1000));
    arguments.addAll(List.of(options));
    return operator.send("MIGRATE", arguments.toArray());
  }
}
