package io.baton.verify.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What random requests cannot show of hashes, sets and lists: time, chance, limits and forms. */
class CollectionsTest {
  private static final String YEAR_2100 = "4102444800000";

  @AutoClose private final Servers servers;
  private final Endpoint endpoint;
  private final RespClient client;

  CollectionsTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    endpoint = servers.baton();
    client = servers.connect(endpoint);
  }

  @Test
  void fieldsExpireUnaskedAndTheReplicaIsTold() throws IOException {
    RespClient replica = servers.connect(servers.baton(Servers.replicaOf(endpoint)));
    Servers.awaitCaughtUp(replica, client);
    client.require("HSET", "big", "stays", "1");
    addMany(client, "HSETEX big PX 20 FIELDS 5000", 10_000);
    client.require("HSETEX", "small", "PX", "20", "FIELDS", "1", "a", "1");

    Servers.eventually(
        () -> assertThat(Servers.info(client)).containsEntry("expired_fields", "5001"));
    Servers.awaitCaughtUp(replica, client);
    assertThat(replica.require("HLEN", "big").asLong()).isEqualTo(1);
    assertThat(replica.require("DBSIZE").asLong()).isEqualTo(1);
  }

  @Test
  void aReplicaLosesTheMembersThatSpopTook() throws IOException {
    RespClient replica = servers.connect(servers.valkey(Servers.replicaOf(endpoint)));
    Servers.awaitCaughtUp(replica, client);
    addMany(client, "SADD set", 3000);

    List<Reply> members = new ArrayList<>(client.require("SPOP", "set", "2500").asList());
    members.add(client.require("SPOP", "set"));
    Servers.awaitCaughtUp(replica, client);
    members.addAll(replica.require("SMEMBERS", "set").asList());

    assertThat(members).hasSize(3000).doesNotHaveDuplicates();
  }

  @Test
  void aCountThatWouldExhaustMemoryIsRefused() throws IOException {
    String megabyte = "x".repeat(1 << 20);
    client.require("SADD", "set", "a");
    client.require("SADD", "wide", megabyte);
    client.require("HSET", "hash", "a", megabyte);

    for (String line :
        List.of(
            "SRANDMEMBER set -9223372036854775807",
            "SRANDMEMBER wide -1000",
            "HRANDFIELD hash -10000001",
            "HRANDFIELD hash -1000 WITHVALUES")) {
      assertThatThrownBy(() -> client.require(line.split(" ", -1)))
          .hasMessageContaining("a reply with repeats holds at most");
    }
    assertThat(client.require("HRANDFIELD", "hash", "-1000").asList()).hasSize(1000);
    assertThat(client.require("SRANDMEMBER", "set", "9223372036854775807").asList()).hasSize(1);
  }

  @Test
  void aGrowingValueHasValkeysEncodingsUnderEitherNameOfAThreshold() throws IOException {
    RespClient valkey = servers.connect(servers.valkey());
    for (String line :
        List.of(
            "CONFIG SET hash-max-ziplist-entries 2 hash-max-listpack-value 3",
            "CONFIG SET set-max-intset-entries 3 set-max-listpack-entries 2",
            "CONFIG SET set-max-listpack-value 3 list-max-ziplist-size 2",
            "HSET many a 1 b 2",
            "HSET many c 3",
            "HSET wide a 123",
            "HSET wide a 1234",
            "HSETEX timed EX 1000 FIELDS 1 a 1",
            "SADD numbers 1 2 3",
            "SADD numbers 4",
            "SADD mixed 1",
            "SADD mixed abc",
            "SADD mixed d",
            "SADD long abcd",
            "RPUSH list a b",
            "RPUSH list c",
            "SET string 123",
            "SET string short",
            "SETRANGE string 100000 x")) {
      String[] request = line.split(" ", -1);
      assertThat(client.require(request)).isEqualTo(valkey.require(request));
      String[] encoding = {"OBJECT", "ENCODING", request[1]};
      assertThat(client.require(encoding)).as(line).isEqualTo(valkey.require(encoding));
    }
  }

  @Test
  void everyFormPassesThroughValkeyInPayloadsAndInSnapshots() throws IOException {
    for (int size : List.of(4, 2000)) {
      addMany(client, "HSET hash" + size, size);
      addMany(
          client, "HSETEX timed%d PXAT %s FIELDS %d".formatted(size, YEAR_2100, size / 2), size);
      addMany(client, "SADD numbers" + size, size);
      addMany(client, "SADD set" + size + " word", size);
      addMany(client, "RPUSH list" + size + " " + "long".repeat(size * 5), size);
    }
    Endpoint valkeyEndpoint = servers.valkey(Servers.replicaOf(endpoint));
    RespClient valkey = servers.connect(valkeyEndpoint);
    Servers.awaitCaughtUp(valkey, client);
    valkey.require("REPLICAOF", "NO", "ONE");
    for (Reply key : client.require("KEYS", "*").asList()) {
      Servers.carry(key.asText(), client, valkey, "payload:" + key.asText());
      Servers.carry("payload:" + key.asText(), valkey, client, "back:" + key.asText());
    }
    RespClient last = servers.connect(servers.baton(Servers.replicaOf(valkeyEndpoint)));
    Servers.awaitCaughtUp(last, valkey);

    assertThat(last.require("DBSIZE").asLong()).isEqualTo(20);
    for (Reply listed : client.require("KEYS", "back:*").asList()) {
      String key = listed.asText().substring("back:".length());
      assertThat(read(last, key)).as(key).isEqualTo(read(client, key));
      assertThat(read(client, "back:" + key)).as(key).isEqualTo(read(client, key));
    }
    for (Reply deadline : List.of(deadline(last, "timed2000"), deadline(client, "back:timed4"))) {
      assertThat(deadline.asText()).isEqualTo(YEAR_2100);
    }
  }

  @Test
  void memoryUsageIsWhatTheValueAddsToUsedMemory() throws IOException {
    client.require("SET", "first", "makes the table");
    for (String command : List.of("HSET", "SADD", "RPUSH")) {
      long before = Long.parseLong(Servers.info(client).get("used_memory"));
      addMany(client, command + " " + command, 20_000);
      long added = Long.parseLong(Servers.info(client).get("used_memory")) - before;
      assertThat(client.require("MEMORY", "USAGE", command).asLong())
          .isBetween(added - 100, added + 100);
    }
  }

  @Test
  void aDamagedHyperLogLogIsRefusedAndLeftAsItIs() throws IOException {
    client.require("PFADD", "counter", "a", "b", "c");
    client.require("SETRANGE", "counter", "16", "\0".repeat(20));
    Reply damaged = client.require("GET", "counter");

    for (String line : List.of("PFADD counter d", "PFCOUNT counter", "PFMERGE other counter")) {
      assertThatThrownBy(() -> client.require(line.split(" ", -1)))
          .hasMessageContaining("INVALIDOBJ");
    }
    assertThat(client.require("GET", "counter")).isEqualTo(damaged);
    assertThat(client.require("DBSIZE").asLong()).isEqualTo(1);
  }

  /** Sends a command that ends in so many numbers. */
  private static void addMany(RespClient server, String start, int count) throws IOException {
    Stream<String> numbers = IntStream.range(0, count).mapToObj(Integer::toString);
    server.require(Stream.concat(Stream.of(start.split(" ", -1)), numbers).toArray(String[]::new));
  }

  private static Object read(RespClient server, String key) throws IOException {
    server.require("HELLO", "3");
    String reader = Family.merged(Family::readers).get(server.require("TYPE", key).asText());
    return Likeness.unordered(server.require(reader.replace("$key", key).split(" ", -1)));
  }

  private static Reply deadline(RespClient server, String key) throws IOException {
    return server.require("HPEXPIRETIME", key, "FIELDS", "1", "2").asList().getFirst();
  }
}
