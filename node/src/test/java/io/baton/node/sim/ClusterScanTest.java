package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CLUSTERSCAN and CLUSTER FLUSHSLOT. */
class ClusterScanTest extends MoveScenario {
  private static final int KEYS = 200;

  private final List<String> found = new ArrayList<>();
  private SimNode asked = source;
  private String cursor = "0";

  ClusterScanTest() {
    fill(source, MOVING, KEYS, 1);
    fill(source, STAYING, KEYS, 1);
    fill(target, TARGETS_OWN, KEYS, 1);
  }

  @Test
  void quietClusterGivesEachKeyOnceInFewPages() {
    int pages = finish("COUNT 50");

    assertThat(found).containsExactlyInAnyOrderElementsOf(keys(MOVING, STAYING, TARGETS_OWN));
    assertThat(pages).isBetween(3 * KEYS / 100, 3 * KEYS / 50 + 6);
  }

  @ParameterizedTest
  @CsvSource({
    "SLOT 3300, 200",
    "MATCH {b}*, 200",
    "MATCH {b}7, 1",
    "MATCH *}7, 3",
    "MATCH {b}* SLOT 1, 0",
    "TYPE hash, 0"
  })
  void optionsNarrowIt(String options, int keys) {
    finish(options);

    assertThat(found).hasSize(keys);
  }

  @Test
  void slotThatMovesInMidScanIsBegunAgain() {
    getHalfwayThroughTheSlot();
    startMove();
    awaitSuccess();
    finish("COUNT 10");

    assertThat(found).containsAll(keys(MOVING, STAYING, TARGETS_OWN));
  }

  @Test
  void failoverInMidScanLosesNothing() {
    awaitCalm();
    getHalfwayThroughTheSlot();
    promote(sourceReplica);
    finish("COUNT 10");

    assertThat(found).containsAll(keys(MOVING, STAYING, TARGETS_OWN));
  }

  @Test
  void keysThatMigrateAheadOfTheScanAreFoundOnTheTarget() {
    getHalfwayThroughTheSlot();
    target.run("CLUSTER SETSLOT", SLOT, "IMPORTING", cluster.id(source));
    source.run("CLUSTER SETSLOT", SLOT, "MIGRATING", cluster.id(target));
    for (String key : keys(MOVING).subList(0, KEYS / 2)) {
      source.run("MIGRATE", target.address(), target.endpoint().port(), key, 0, 1000);
    }
    finish("COUNT 10");

    assertThat(found).containsAll(keys(MOVING, STAYING, TARGETS_OWN));
  }

  @Test
  void cursorIsNoKey() {
    source.run("ACL SETUSER reader on nopass +@all ~other*");
    source.run("AUTH reader any");
    source.run("HELLO 3");
    source.run("CLIENT TRACKING ON");

    finish("SLOT 3300");

    assertThat(found).hasSize(KEYS);
    assertThat(source.info("tracking_total_keys")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource({
    "0-{b}-x, Invalid cursor",
    "0-{b}-99999999999999999999, Invalid cursor",
    "0-{b}-0 SLOT 1, Cursor slot mismatch with SLOT argument",
    "0 SLOT 1 SLOT 1, SLOT option can only be specified once",
    "0 SLOT 16384, Invalid or out of range slot",
    "0 SLOT, syntax error"
  })
  void badArgumentsAreRefused(String arguments, String error) {
    assertThat(source.call("CLUSTERSCAN " + arguments)).isEqualTo("-ERR " + error);
  }

  @Test
  void flushedSlotIsEmptyOnTheReplicaToo() {
    source.run("CLUSTER FLUSHSLOT", SLOT);
    awaitCalm();

    assertThat(source.call("DBSIZE")).isEqualTo("" + KEYS);
    assertThat(digestOf(sourceReplica)).isEqualTo(digestOf(source));
    assertThat(source.info("sync_full")).isEqualTo("1");
    assertThat(sourceReplica.call("CLUSTER FLUSHSLOT 7365")).startsWith("-READONLY");
  }

  @Test
  void flushLeavesAMoveAlone() {
    startSlowMove();

    assertThat(source.call("CLUSTER FLUSHSLOT", SLOT)).isEqualTo("-ERR Slot export in progress.");
    source.run("CLUSTER FLUSHSLOT", source.call("CLUSTER KEYSLOT", STAYING));

    awaitSuccess();
    assertThat(source.call("DBSIZE")).isEqualTo("0");
    assertThat(target.call("DBSIZE")).isEqualTo("" + 2 * KEYS);
  }

  private void getHalfwayThroughTheSlot() {
    while (found.size() < KEYS / 2) {
      step("COUNT 10");
    }
  }

  /** Returns how many pages that took. */
  private int finish(String options) {
    int pages = 0;
    do {
      step(options);
      pages++;
    } while (!cursor.equals("0"));
    return pages;
  }

  /** Follows redirects as a cluster client does. */
  private void step(String options) {
    String request = "CLUSTERSCAN " + cursor + " " + options;
    SimNode node = asked;
    for (String reply = node.call(request); reply.startsWith("-"); reply = node.call(request)) {
      assertThat(reply).matches("-(MOVED|ASK) .*");
      String endpoint = reply.substring(reply.lastIndexOf(' ') + 1);
      node =
          cluster.nodes().stream()
              .filter(each -> endpoint.equals("" + each.endpoint()))
              .findFirst()
              .orElseThrow();
      if (reply.startsWith("-ASK")) {
        node.run("ASKING");
        break;
      }
      asked = node;
    }
    List<Reply> page = node.run(request).asList();
    cursor = page.getFirst().asText();
    page.getLast().asList().forEach(key -> found.add(key.asText()));
  }

  private static List<String> keys(String... tags) {
    return List.of(tags).stream()
        .flatMap(tag -> IntStream.range(0, KEYS).mapToObj(i -> tag + i))
        .toList();
  }
}
