package io.baton.node.sim;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Link;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which tools and old replicas ask for a snapshot and the stream. */
class SyncHandshakeTest extends Scenario {
  private static final int KEYS = 150;
  private static final String LIBRARY =
      "#!lua name=lib\nredis.register_function('answer', function() return 42 end)";
  private static final Pattern HEADER = Pattern.compile("\\$(?:EOF:(\\w{40})|(\\d+))\r\n");

  private final SimNode primary =
      sim.node("primary", "repl-diskless-sync-delay 1", "repl-timeout 3", "save ''").start();

  SyncHandshakeTest() {
    fill(primary, "key", KEYS, 10_000);
    primary.run("FUNCTION LOAD", LIBRARY);
  }

  @ParameterizedTest
  @CsvSource({"SYNC, \\$\\d+", "PSYNC ? -1, \\+FULLRESYNC \\w{40} 0\\s+\\$\\d+"})
  void withoutEndMarksTheLengthComesFirstAndTheStreamFollowsUnasked(String request, String header) {
    var tool = new Tool(request);
    sim.runUntil("the sync has begun", () -> !tool.input.isEmpty());
    primary.run("SET later 1");

    assertThat(loaded(tool.snapshot()).call("DBSIZE")).isEqualTo("" + KEYS);
    assertThat(tool.input.substring(0, tool.input.indexOf("REDIS")).strip()).matches(header);
    tool.await("later");
    assertThat(tool.input.substring(tool.snapshotEnd))
        .startsWith("*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n*3\r\n$3\r\nSET\r\n");
  }

  @Test
  void toolsThatWantDifferentFormsEachGetTheirOwn() {
    var functions = new Tool("REPLCONF capa eof rdb-only 1 rdb-filter-only functions", "SYNC");
    var nothing = new Tool("REPLCONF capa eof rdb-filter-only \"\"", "SYNC");
    var marked = new Tool("REPLCONF capa eof rdb-only 1", "SYNC");
    var sized = new Tool("REPLCONF rdb-only 1", "SYNC");

    assertThat(functions.snapshot()).contains("answer").doesNotContain("key0");
    assertThat(nothing.snapshot()).doesNotContain("answer", "key0");
    assertThat(marked.snapshot()).contains("answer", "key0");
    assertThat(sized.snapshot()).contains("answer", "key0");
    assertThat(loaded(functions.snapshot()).call("FCALL answer 0")).isEqualTo("42");
    assertThat(primary.info("connected_slaves")).isEqualTo("1");
  }

  @Test
  void unknownFilterIsRefused() {
    assertThat(primary.call("REPLCONF rdb-filter-only", "functions keys"))
        .isEqualTo("-ERR Unsupported rdb-filter-only option: keys");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void continueNamesTheIdOnlyToAReplicaThatCanTakeIt(boolean psync2) {
    new Tool("SYNC").snapshot();
    String id = primary.info("master_replid");

    var tool = new Tool("REPLCONF capa " + (psync2 ? "psync2" : "eof"), "PSYNC " + id + " 1");

    tool.await("+CONTINUE" + (psync2 ? " " + id : "") + "\r\n");
  }

  @Test
  void toolIsKeptWaitingWhileASlowDiskTakesItsSnapshot() {
    primary.disk().setDelay(500);
    var tool = new Tool("SYNC");

    assertThat(tool.snapshot()).contains("key0");
    assertThat(tool.input).startsWith("\n");
  }

  @Test
  void fullDiskEndsThatSyncOnly() {
    primary.disk().setFull(true);
    var tool = new Tool("SYNC");
    sim.runUntil("the link is closed", () -> tool.closed);
    primary.disk().setFull(false);

    assertThat(tool.input).isBlank();
    assertThat(new Tool("SYNC").snapshot()).contains("key0");
  }

  private SimNode loaded(String snapshot) {
    SimNode copy = sim.node("copy");
    copy.disk().write("dump.rdb", snapshot.getBytes(ISO_8859_1));
    return copy.start();
  }

  /** Sends inline commands, and keeps all that comes back. */
  private final class Tool implements Link.Listener {
    private final StringBuilder input = new StringBuilder();
    private int snapshotEnd;
    private boolean closed;

    Tool(String... commands) {
      app.dial(primary.endpoint(), this)
          .send((String.join("\r\n", commands) + "\r\n").getBytes(ISO_8859_1));
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      input.append(new String(bytes, offset, length, ISO_8859_1));
    }

    @Override
    public void closed(String reason) {
      closed = true;
    }

    void await(String text) {
      sim.pollUntil(text + " has arrived", () -> input.indexOf(text) >= 0);
    }

    String snapshot() {
      await("REDIS");
      Matcher header = HEADER.matcher(input);
      assertThat(header.find()).isTrue();
      if (header.group(1) == null) {
        snapshotEnd = header.end() + Integer.parseInt(header.group(2));
        sim.runUntil("the snapshot has arrived", () -> input.length() >= snapshotEnd);
      } else {
        sim.pollUntil(
            "the mark has arrived", () -> input.lastIndexOf(header.group(1)) > header.end());
        snapshotEnd = input.lastIndexOf(header.group(1));
      }
      return input.substring(header.end(), snapshotEnd);
    }
  }
}
