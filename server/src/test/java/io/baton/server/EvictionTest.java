package io.baton.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest {
  private static final String VALUE = "x".repeat(1000);
  private static final int GROUP = 300;

  @AutoClose private final Servers servers;
  private final Endpoint endpoint;
  private final RespClient client;

  EvictionTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    endpoint = servers.baton();
    client = servers.connect(endpoint);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "allkeys-lru",
        "allkeys-lfu",
        "allkeys-random",
        "volatile-lru",
        "volatile-lfu",
        "volatile-random",
        "volatile-ttl"
      })
  void theDataStaysWithinTheLimitAndOnlyAllkeysTakesKeysWithoutADeadline(String policy)
      throws IOException {
    client.require("CONFIG", "SET", "maxmemory-policy", policy);
    setGroup("lasting");
    long limit = 2 * usedBytes();
    client.require("CONFIG", "SET", "maxmemory", "" + limit);

    for (int round = 0; round < 5; round++) {
      setGroup("passing" + round, "EX", "10000");
      assertThat(usedBytes()).isBetween(limit * 9 / 10, limit + 20_000);
    }

    assertThat(count("lasting") < GROUP).isEqualTo(policy.startsWith("allkeys"));
    assertThat(Long.parseLong(Servers.info(client).get("evicted_keys")) + count(""))
        .isEqualTo(6 * GROUP);
  }

  @ParameterizedTest
  @CsvSource({
    "allkeys-lru, 0 IDLETIME 1000, 0 IDLETIME 10",
    "volatile-lru, 1000000 IDLETIME 1000, 1000000 IDLETIME 10",
    "allkeys-lfu, 0 FREQ 3, 0 FREQ 100",
    "volatile-lfu, 1000000 FREQ 3, 1000000 FREQ 100",
    "volatile-ttl, 1000000 REPLACE, 9000000 REPLACE"
  })
  void loweringTheLimitEvictsTheKeysThatThePolicyValuesLeast(String policy, String cold, String hot)
      throws IOException {
    client.require("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory-samples", "10");
    restoreGroup("cold", cold);
    restoreGroup("hot", hot);
    long limit = usedBytes() * 7 / 10;

    client.require("CONFIG", "SET", "maxmemory", "" + limit);

    Servers.eventually(() -> assertThat(usedBytes()).isLessThanOrEqualTo(limit));
    assertThat(count("hot")).isGreaterThan(GROUP * 9 / 10);
  }

  @Test
  void usingAKeyCountsButAskingAboutItDoesNot() throws IOException {
    restoreGroup("idle", "0 IDLETIME 1000");
    client.require("TYPE", "idle:0");
    client.require("GET", "idle:1");
    assertThat(client.require("OBJECT", "IDLETIME", "idle:0").asLong())
        .isGreaterThanOrEqualTo(1000);
    assertThat(client.require("OBJECT", "IDLETIME", "idle:1").asLong()).isLessThan(1000);

    client.require(
        "CONFIG",
        "SET",
        "maxmemory-policy",
        "allkeys-lfu",
        "lfu-log-factor",
        "0",
        "lfu-decay-time",
        "0");
    client.require("HSET", "hash", "a", "1");
    client.require("HSET", "hash", "b", "makes the block grow");
    client.require("HGET", "hash", "a");
    assertThat(client.require("OBJECT", "FREQ", "hash").asLong()).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"noeviction", "volatile-lru"})
  void withNothingToEvictOnlyCommandsThatNeedMemoryAreRefused(String policy) throws IOException {
    setGroup("key");
    client.require(
        "CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", "" + (usedBytes() - 500));

    assertThat(client.call("SET", "more", "1"))
        .isEqualTo(new Reply.Failure("OOM command not allowed when used memory > 'maxmemory'."));
    assertThat(client.require("GET", "key:0").asText()).isEqualTo(VALUE);
    client.require("DEL", "key:0", "key:1");
    client.require("SET", "more", "1");
  }

  @Test
  void aLargeValueThatIsStillBeingFreedCostsNoOtherKey() throws IOException {
    setGroup("small", "EX", "20000");
    client.require("SET", "large", "x".repeat(20 << 20), "EX", "10000");
    client.require("CONFIG", "SET", "maxmemory-samples", "64", "maxmemory-policy", "volatile-ttl");
    client.require("UNLINK", "large");

    client.require("CONFIG", "SET", "maxmemory", "1mb");
    client.require("SET", "more", "1");

    Servers.eventually(() -> assertThat(usedBytes()).isLessThan(1 << 20));
    assertThat(count("small")).isEqualTo(GROUP);
  }

  @Test
  void aReplicaEvictsWhatItsPrimaryDoesAndNothingElse() throws IOException {
    RespClient replica =
        servers.connect(servers.baton("--maxmemory", "1", "--maxmemory-policy", "allkeys-random"));
    replica.require("REPLICAOF", endpoint.host(), "" + endpoint.port());
    Servers.awaitCaughtUp(replica, client);
    client.require("CONFIG", "SET", "maxmemory", "100kb", "maxmemory-policy", "allkeys-random");

    setGroup("key");

    Servers.awaitCaughtUp(replica, client);
    assertThat(replica.require("KEYS", "*").asList())
        .hasSizeBetween(50, 110)
        .containsExactlyInAnyOrderElementsOf(client.require("KEYS", "*").asList());
  }

  private void setGroup(String prefix, String... options) throws IOException {
    sendGroup(
        i -> Stream.concat(Stream.of("SET", prefix + ":" + i, VALUE), Stream.of(options)).toList());
  }

  /** The options are a time to live, and what follows the payload. */
  private void restoreGroup(String prefix, String options) throws IOException {
    client.require("SET", "model", VALUE);
    String payload = Servers.dump(client, "model");
    client.require("DEL", "model");
    sendGroup(
        i -> {
          List<String> request = new ArrayList<>(List.of("RESTORE", prefix + ":" + i));
          request.addAll(List.of(options.split(" ", -1)));
          request.add(3, payload);
          return request;
        });
  }

  private void sendGroup(IntFunction<List<String>> request) throws IOException {
    for (int i = 0; i < GROUP; i++) {
      client.send(request.apply(i).stream().map(word -> word.getBytes(ISO_8859_1)).toList());
    }
    for (int i = 0; i < GROUP; i++) {
      assertThat(client.receive()).isEqualTo(new Reply.Status("OK"));
    }
  }

  private int count(String prefix) throws IOException {
    return client.require("KEYS", prefix + "*").asList().size();
  }

  private long usedBytes() throws IOException {
    return Long.parseLong(Servers.info(client).get("used_memory"));
  }
}
