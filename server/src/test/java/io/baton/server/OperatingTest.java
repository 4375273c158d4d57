package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands with which an operator watches and steers clients. */
class OperatingTest {
  @AutoClose private final Servers servers;
  private final RespClient client;
  private final RespClient other;

  OperatingTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    Endpoint endpoint = servers.baton();
    client = servers.connect(endpoint);
    other = servers.connect(endpoint);
  }

  @Test
  void monitorShowsCommandsAsQuotedTextWithoutPasswords() throws IOException {
    other.require("MONITOR");
    client.require("SET", "key", "two\r\n\"lines\" \u00e9");
    client.require("CONFIG", "GET", "port");
    client.require("AUTH", "default", "secret");

    assertThat(other.receive().asText())
        .matches("\\d+\\.\\d{6} \\[0 127.0.0.1:\\d+] .*")
        .endsWith("] \"SET\" \"key\" \"two\\r\\n\\\"lines\\\" \\xc3\\xa9\"");
    assertThat(other.receive().asText()).endsWith("] \"AUTH\" \"(redacted)\" \"(redacted)\"");
    assertThat(other.require("RESET").asText()).isEqualTo("RESET");
    assertThat(other.require("EXISTS", "key").asLong()).isEqualTo(1);
  }

  @Test
  void theSlowLogKeepsTheLatestCommandsShortenedAndWithoutPasswords() throws IOException {
    client.require("CONFIG", "SET", "slowlog-log-slower-than", "0", "slowlog-max-len", "2");
    client.require("HELLO", "2", "AUTH", "default", "secret", "SETNAME", "worker");
    client.require("ECHO", "e".repeat(130));

    List<Reply> entries = client.require("SLOWLOG", "GET").asList();
    assertThat(entries)
        .extracting(entry -> entry.asList().get(3).asList().toString())
        .containsExactly(
            "[ECHO, " + "e".repeat(128) + "... (2 more bytes)]",
            "[HELLO, 2, AUTH, (redacted), (redacted), SETNAME, worker]");
    assertThat(entries.getFirst().asList().getLast().asText()).isEqualTo("worker");
  }

  @Test
  void aScriptThatRunsInSlicesIsLoggedAndItsCommandsAreCounted() throws IOException {
    client.require("CONFIG", "SET", "slowlog-log-slower-than", "0");
    client.require("EVAL", "for i = 1, 1000000 do end return redis.call('ECHO', 'late')", "0");

    assertThat(client.require("SLOWLOG", "GET", "2").asList())
        .extracting(entry -> entry.asList().get(3).asList().getFirst().asText())
        .containsExactly("EVAL", "ECHO");
    assertThat(client.require("INFO", "commandstats").asText())
        .contains("cmdstat_eval:calls=1,", "cmdstat_echo:calls=1,");
  }

  @Test
  void infoCountsCallsRefusalsAndFailuresUntilItIsReset() throws IOException {
    other.send("BLPOP", "jobs", "0");
    other.flush();
    Servers.eventually(
        () -> assertThat(Servers.info(client)).containsEntry("blocked_clients", "1"));
    client.require("RPUSH", "jobs", "a", "b");
    client.call("GET", "jobs");
    client.call("GET");

    assertThat(client.require("INFO", "all").asText())
        .containsPattern("cmdstat_blpop:calls=1,.*,rejected_calls=0,failed_calls=0")
        .containsPattern("cmdstat_get:calls=1,.*,rejected_calls=1,failed_calls=1")
        .containsPattern("latency_percentiles_usec_get:p50=[\\d.]+,p99=[\\d.]+,p99.9=[\\d.]+");
    Map<String, String> usual = Servers.info(client);
    assertThat(usual)
        .containsEntry("errorstat_ERR", "count=1")
        .containsEntry("errorstat_WRONGTYPE", "count=1")
        .doesNotContainKey("cmdstat_get");
    client.require("CONFIG", "RESETSTAT");
    assertThat(client.require("INFO", "all").asText()).doesNotContain("_get:", "errorstat_");
  }

  @Test
  void repliesCanBeSkippedOrTurnedOff() throws IOException {
    for (String line :
        List.of(
            "CLIENT REPLY SKIP", "INCR n", "INCR n", "CLIENT REPLY OFF", "INCR n", "NONSENSE")) {
      client.send(line.split(" ", -1));
    }

    assertThat(client.call("CLIENT", "REPLY", "ON").asLong()).isEqualTo(2);
    assertThat(client.receive().asText()).isEqualTo("OK");
    assertThat(client.require("GET", "n").asLong()).isEqualTo(3);
  }

  @Test
  void aClientThatTouchesNothingLeavesKeysIdle() throws IOException {
    client.require("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu", "lfu-log-factor", "0");
    client.require("CONFIG", "SET", "lfu-decay-time", "0");
    client.require("SET", "key", "value");
    long fresh = client.require("OBJECT", "FREQ", "key").asLong();
    other.require("CLIENT", "NO-TOUCH", "ON");

    other.require("GET", "key");
    assertThat(client.require("OBJECT", "FREQ", "key").asLong()).isEqualTo(fresh);
    other.require("TOUCH", "key");
    assertThat(client.require("OBJECT", "FREQ", "key").asLong()).isEqualTo(fresh + 1);
  }

  @Test
  void clientListShowsAndFiltersByWhatAClientIsDoing() throws IOException {
    for (String line :
        List.of("HELLO 3", "SUBSCRIBE a", "CLIENT TRACKING ON BCAST", "WATCH k", "MULTI", "PING")) {
      other.require(line.split(" ", -1));
    }

    assertThat(client.require("CLIENT", "LIST", "FLAGS", "xP", "TYPE", "pubsub").asText().lines())
        .singleElement()
        .asString()
        .contains(" flags=PxtB ", " sub=1 ", " multi=1 watch=1 ", " redir=0 ", " tot-cmds=5");
    assertThat(client.require("CLIENT", "LIST", "FLAGS", "xb").asText()).isEmpty();
  }
}
