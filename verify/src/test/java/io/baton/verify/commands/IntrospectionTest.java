package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.Version;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.baton.server.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the server says about itself and its clients. */
class IntrospectionTest {
  @AutoClose private final Servers servers;
  private final Endpoint endpoint;
  private final RespClient client;

  IntrospectionTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    endpoint = servers.baton();
    client = servers.connect(endpoint);
  }

  @Test
  void infoDescribesTheProcessAndItsData() throws IOException {
    client.require("SET", "a", "1");
    client.require("SET", "b", "2", "EX", "100000");
    client.require("MGET", "a", "b", "c");

    Map<String, String> info = Servers.info(client);
    assertThat(info)
        .containsEntry("redis_version", "7.2.4")
        .containsEntry("server_name", "baton")
        .containsEntry("baton_version", Version.BATON)
        .containsEntry("server_mode", "standalone")
        .containsEntry("process_id", "" + ProcessHandle.current().pid())
        .containsEntry("tcp_port", "" + endpoint.port())
        .containsEntry("connected_clients", "1")
        .containsEntry("loading", "0")
        .containsEntry("rdb_changes_since_last_save", "2")
        .containsEntry("keyspace_hits", "2")
        .containsEntry("keyspace_misses", "1")
        .containsEntry("cluster_enabled", "0")
        .doesNotContainKey("db1");
    assertThat(info.get("db0")).matches("keys=2,expires=1,avg_ttl=(99\\d{6}|100000000)");
    assertThat(info.get("used_cpu_user")).matches("\\d+\\.\\d{6}");
    assertThat(Long.parseLong(info.get("used_memory"))).isPositive();

    client.require("CONFIG", "RESETSTAT");
    assertThat(Servers.info(client)).containsEntry("keyspace_hits", "0");
  }

  @Test
  void collectionsOfThisJvmAreSpikes() throws IOException {
    client.require("CONFIG", "SET", "latency-monitor-threshold", "1");

    Servers.eventually(
        () -> {
          client.require("MEMORY", "PURGE");
          assertThat(client.require("LATENCY", "HISTORY", "collection").asList()).isNotEmpty();
        });
  }

  @Test
  void memoryStatsAgreeWithInfo() throws IOException {
    client.require("SET", "a", "v".repeat(10_000));

    Map<String, Reply> stats = client.require("MEMORY", "STATS").asMap();

    assertThat(stats.get("keys.count").asLong()).isEqualTo(1);
    assertThat(stats.get("dataset.bytes").asLong())
        .isEqualTo(Long.parseLong(Servers.info(client).get("used_memory_dataset")))
        .isEqualTo(stats.get("keys.bytes-per-key").asLong())
        .isGreaterThan(10_000);
  }

  @Test
  void infoCountsTheWorkOfTheThreads() throws IOException {
    RespClient threaded = servers.connect(servers.baton("--io-threads", "2"));
    threaded.require("PING");

    Map<String, String> info = Servers.info(threaded);

    for (String field :
        List.of(
            "io_threads_active",
            "io_threaded_reads_processed",
            "io_threaded_writes_processed",
            "total_reads_processed",
            "total_writes_processed",
            "eventloop_cycles")) {
      assertThat(Long.parseLong(info.get(field))).as(field).isPositive();
    }
  }

  @Test
  void infoGivesTheSectionsAskedFor() throws IOException {
    assertThat(client.require("INFO", "KeySpace", "cluster", "unknown").asText())
        .isEqualTo("# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n");
    assertThat(client.require("INFO", "everything").asText()).contains("# Server", "# CPU");
  }

  @Test
  void infoShowsBothEndsOfReplication() throws IOException {
    Endpoint replicaEndpoint = servers.baton(Servers.replicaOf(endpoint));
    RespClient replica = servers.connect(replicaEndpoint);
    Servers.eventually(
        () -> assertThat(Servers.info(client).get("slave0")).contains("state=online"));

    Map<String, String> primary = Servers.info(client);
    assertThat(primary)
        .containsEntry("role", "master")
        .containsEntry("connected_slaves", "1")
        .containsEntry("connected_clients", "1");
    assertThat(primary.get("slave0")).startsWith("ip=127.0.0.1,port=" + replicaEndpoint.port());
    assertThat(Servers.info(replica))
        .containsEntry("role", "slave")
        .containsEntry("master_port", "" + endpoint.port())
        .containsEntry("master_sync_in_progress", "0")
        .containsEntry("master_replid", primary.get("master_replid"));
  }

  @Test
  void eitherEndCanKillAReplicationLink() throws IOException {
    RespClient replica = servers.connect(servers.baton(Servers.replicaOf(endpoint)));
    Servers.awaitCaughtUp(replica, client);

    assertThat(client.require("CLIENT", "KILL", "TYPE", "replica").asLong()).isEqualTo(1);
    Servers.eventually(
        () -> assertThat(Servers.info(client)).containsEntry("sync_partial_ok", "1"));
    Servers.awaitCaughtUp(replica, client);
    assertThat(replica.require("CLIENT", "KILL", "TYPE", "primary").asLong()).isEqualTo(1);
    Servers.eventually(
        () -> assertThat(Servers.info(client)).containsEntry("sync_partial_ok", "2"));
  }

  @Test
  void clientListShowsAndFiltersWhatConnectionsChose() throws IOException {
    RespClient other = servers.connect(endpoint);
    String id = other.require("HELLO", "3", "SETNAME", "worker").asMap().get("id").asText();
    other.require("CLIENT", "SETINFO", "LIB-NAME", "library");
    other.require("READONLY");
    other.require("SELECT", "2");

    assertThat(list()).hasSize(2);
    assertThat(list("NOT-NAME", "worker")).singleElement().asString().contains(" cmd=client|list ");
    assertThat(list("ID", "999", id, "DB", "2", "LADDR", endpoint.toString()))
        .singleElement()
        .asString()
        .startsWith("id=" + id + " ")
        .contains(" name=worker ", " flags=r ", " cmd=select ", " resp=3 ", " lib-name=library ");

    other.require("RESET");
    assertThat(other.require("CLIENT", "INFO").asText())
        .contains(" name= ", " flags=N ", " db=0 ", " resp=2 ");
  }

  @Test
  void clientKillSparesItsCallerUnlessToldNotTo() throws IOException {
    RespClient other = servers.connect(endpoint);
    other.require("PING");

    assertThat(client.require("CLIENT", "KILL", "TYPE", "normal").asLong()).isEqualTo(1);
    assertThatThrownBy(() -> other.call("PING")).isInstanceOf(IOException.class);
    assertThat(client.require("CLIENT", "KILL", "SKIPME", "no").asLong()).isEqualTo(1);
    assertThatThrownBy(() -> client.call("PING")).isInstanceOf(IOException.class);
  }

  @Test
  void nothingRunsAfterQuit() throws IOException {
    client.send("QUIT");
    client.send("SET", "late", "1");

    assertThat(client.receive().asText()).isEqualTo("OK");
    assertThatThrownBy(client::receive).isInstanceOf(IOException.class);
    assertThat(servers.connect(endpoint).require("DBSIZE").asLong()).isZero();
  }

  @Test
  void everyCommandHasDocsAndEveryContainerHasHelp() throws IOException {
    Map<String, Reply> docs = client.require("COMMAND", "DOCS").asMap();

    assertThat(docs).hasSize((int) client.require("COMMAND", "COUNT").asLong());
    assertThat(client.require("COMMAND").asList()).hasSameSizeAs(docs.keySet());
    assertThat(client.require("CONFIG", "HELP").asList().stream().map(Reply::asText))
        .containsSequence("SET name value [name value ...]", "    Changes settings, all or none.");
    assertThat(client.require("CLUSTER", "HELP").asList()).contains(new Reply.Status("MYID"));
  }

  @Test
  void valkeyCliMakesItsHelpFromTheDocs() throws IOException {
    Process cli =
        new ProcessBuilder(
                Peers.executable("valkey-cli").toString(),
                "-h",
                endpoint.host(),
                "-p",
                "" + endpoint.port(),
                "help",
                "msetex")
            .redirectErrorStream(true)
            .start();

    assertThat(new String(cli.getInputStream().readAllBytes(), UTF_8))
        .contains("count key value [key value ...] [NX|XX] [EX seconds|PX milliseconds|")
        .contains("Writes several strings with one deadline");
  }

  private List<String> list(String... filters) throws IOException {
    String[] request =
        Stream.concat(Stream.of("CLIENT", "LIST"), Stream.of(filters)).toArray(String[]::new);
    return client.require(request).asText().lines().toList();
  }
}
