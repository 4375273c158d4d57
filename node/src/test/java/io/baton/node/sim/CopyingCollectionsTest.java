package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Small and large collections of every type are written to while they are being copied. */
class CopyingCollectionsTest extends MoveScenario {
  private static final List<Integer> SIZES = List.of(10, 1500);
  private static final String PADDING = "x".repeat(50);

  /**
   * A type's commands. K stands for the key, N for a new number, and O for the oldest that has not
   * been used as O yet. A tilde pads the number before it.
   */
  private record Type(String name, List<String> grow, List<String> change, String read) {}

  private static final List<Type> TYPES =
      List.of(
          new Type(
              "list",
              List.of("RPUSH K N~"),
              List.of("LPOP K", "LSET K 3 N", "LMOVE K K RIGHT LEFT"),
              "LRANGE K 0 -1"),
          new Type(
              "hash",
              List.of("HSETEX K EX 9000 FIELDS 1 N N~"),
              List.of("HDEL K O", "HINCRBY K count 1", "HPEXPIRE K 800000 FIELDS 1 N"),
              "HLEN K"),
          new Type("set", List.of("SADD K N~"), List.of("SPOP K"), "SORT_RO K ALPHA"),
          new Type(
              "zset",
              List.of("ZADD K N N~"),
              List.of("ZPOPMIN K", "ZINCRBY K -2.5 N~"),
              "ZRANGE K 0 -1 WITHSCORES"),
          new Type(
              "stream",
              List.of("XADD K N-1 field N~"),
              List.of("XDEL K O-1", "XTRIM K MAXLEN ~ 1300"),
              "XRANGE K - +"),
          new Type(
              "groups",
              List.of(
                  "XADD K N-1 field N~",
                  "XADD K N-2 other 1",
                  "XREADGROUP GROUP g ann STREAMS K >"),
              List.of(
                  "XDEL K O-1",
                  "XAUTOCLAIM K g bob 0 0 COUNT 3",
                  "XREADGROUP GROUP g bob COUNT 1 STREAMS K 0",
                  "XACK K g N-2"),
              "XRANGE K - +"));

  private int rounds;

  @Test
  void everyCopyAgreesAfterASlotMoveAndAFullSync() {
    for (int size : SIZES) {
      source.run("XGROUP CREATE", MOVING + "groups" + size, "g", 0, "MKSTREAM");
      for (Type type : TYPES) {
        IntStream.rangeClosed(1, size).forEach(n -> run(source, type.grow(), type, size, n));
      }
    }

    source.run("CONFIG SET slot-migration-max-bandwidth 1mb");
    startMove();
    awaitState("copying");
    writeWhile(
        source, () -> job().state().equals("copying") && job().number("copied_bytes") < 600_000);
    Map<String, List<Object>> moved = contents(source);
    assertThat(job().state()).isEqualTo("copying");
    awaitSuccess();
    assertHold(moved, target, targetReplica);

    SimNode newcomer = sim.node("newcomer", "cluster-enabled yes", "save ''").start();
    newcomer.run("CLUSTER MEET", target.address(), target.endpoint().port());
    sim.pollUntil(
        "the newcomer knows the target",
        () -> newcomer.call("CLUSTER REPLICATE", cluster.id(target)).equals("OK"));
    newcomer.setDelay(20);
    writeWhile(target, () -> !newcomer.info("master_link_status").equals("up"));
    sim.pollUntil("all are in step", () -> newcomer.isInStepWith(target) && cluster.isInStep());
    assertHold(contents(target), targetReplica, newcomer);
  }

  private void writeWhile(SimNode node, BooleanSupplier copying) {
    int before = rounds;
    while (copying.getAsBoolean()) {
      rounds++;
      for (int size : SIZES) {
        for (Type type : TYPES) {
          run(node, type.grow(), type, size, size + rounds);
          run(node, type.change(), type, size, size + rounds);
        }
      }
      sim.runFor(10);
    }
    assertThat(rounds - before).as("rounds of writes").isGreaterThan(10);
  }

  private static void run(SimNode node, List<String> commands, Type type, int size, int number) {
    for (String command : commands) {
      node.run(
          command
              .replaceAll("\\bK\\b", MOVING + type.name() + size)
              .replaceAll("\\bN\\b", Integer.toString(number))
              .replaceAll("\\bO\\b", Integer.toString(number - size))
              .replaceAll("\\b~", PADDING));
    }
  }

  private static void assertHold(Map<String, List<Object>> expected, SimNode... nodes) {
    for (SimNode node : nodes) {
      node.run("READONLY");
      contents(node)
          .forEach(
              (key, value) ->
                  assertThat(value.equals(expected.get(key))).as(key + " on " + node).isTrue());
    }
  }

  private static Map<String, List<Object>> contents(SimNode node) {
    Map<String, List<Object>> contents = new TreeMap<>();
    for (int size : SIZES) {
      for (Type type : TYPES) {
        String key = MOVING + type.name() + size;
        Reply whole = node.run(type.read().replaceAll("\\bK\\b", key));
        contents.put(key, List.of(whole, details(node, type, key)));
      }
    }
    return contents;
  }

  /** What no single command gives in an order, or with times, that all copies share. */
  private static Object details(SimNode node, Type type, String key) {
    return switch (type.name()) {
      case "hash" -> {
        Map<String, String> fields = new TreeMap<>();
        node.run("HGETALL", key)
            .asMap()
            .forEach(
                (name, value) ->
                    fields.put(name, value + node.call("HPEXPIRETIME", key, "FIELDS", 1, name)));
        yield fields;
      }
      case "groups" -> {
        Reply groups = node.run("XINFO STREAM", key, "FULL", "COUNT", 0).asMap().get("groups");
        Reply pending = groups.asList().getFirst().asMap().get("pending");
        yield List.of(pending, node.run("XINFO GROUPS", key));
      }
      default -> "";
    };
  }
}
