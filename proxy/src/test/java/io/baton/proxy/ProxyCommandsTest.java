package io.baton.proxy;

import static io.baton.server.Servers.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that the proxy splits, merges or answers itself, before three shards. */
@Timeout(120)
class ProxyCommandsTest {
  @AutoClose private final Servers servers;
  private final List<Endpoint> nodes;
  private final Endpoint address;
  private final RespClient proxy;

  ProxyCommandsTest(@TempDir Path directory) throws IOException {
    servers = new Servers(directory);
    nodes = servers.cluster("baton", 3, "--busy-reply-threshold", "10");
    address = Proxies.start(servers, nodes.getFirst());
    proxy = servers.connect(address);
  }

  @Test
  void scriptsAndFunctionsAreLoadedOnEveryShard() throws IOException {
    String sha = proxy.require("SCRIPT", "LOAD", "return redis.call('incr', KEYS[1])").asText();
    proxy.require(
        "FUNCTION",
        "LOAD",
        "#!lua name=lib\n"
            + "redis.register_function('up', function(keys) return redis.call('incr', keys[1])"
            + " end)");
    for (String key : List.of("a", "b", "c")) {
      assertThat(proxy.require("EVALSHA", sha, "1", key).asLong()).isEqualTo(1);
      assertThat(proxy.require("FCALL", "up", "1", key).asLong()).isEqualTo(2);
    }
    servers.connect(nodes.getLast()).require("SCRIPT", "FLUSH");
    assertThat(proxy.require("SCRIPT", "EXISTS", sha).asList()).containsExactly(new Reply.Int(0));
  }

  @Test
  void aScriptThatHoldsUpASharedConnectionCanBeKilled() throws IOException {
    RespClient stuck = servers.connect(address);
    stuck.send("EVAL", "while true do end", "1", "a");
    stuck.flush();
    eventually(() -> proxy.require("SCRIPT", "KILL"));
    assertThat(stuck.receive().toString()).contains("killed");
  }

  @Test
  void aScriptThatWasMeantForTheDebuggerDoesNotRun() throws IOException {
    String[] increment = {"EVAL", "return redis.call('incr', KEYS[1])", "1", "a"};
    assertThat(proxy.call("SCRIPT", "DEBUG", "YES").toString()).contains("no Lua debugger");
    assertThat(proxy.call(increment).toString()).contains("the script was not run");
    proxy.require("SCRIPT", "DEBUG", "NO");
    assertThat(proxy.require(increment).asLong()).isEqualTo(1);
  }

  @Test
  void infoDescribesOneServerWithAllTheKeys() throws IOException {
    proxy.require("MSET", "a", "1", "b", "2", "c", "3");
    Map<String, String> info = Servers.info(proxy);
    assertThat(info)
        .containsEntry("cluster_enabled", "0")
        .containsEntry("role", "master")
        .containsEntry("proxy_connected_clients", "1");
    assertThat(info.get("db0")).startsWith("keys=3,");
    proxy.require("FLUSHALL");
    assertThat(proxy.require("DBSIZE").asLong()).isZero();
  }

  @Test
  void commandsTypedByHandAreRoutedToo() throws IOException {
    try (var socket = new Socket(address.host(), address.port())) {
      socket
          .getOutputStream()
          .write("set a \"two words\"\n\r\nMULTI\r\nget a\r\nEXEC\r\nQUIT\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream()).hasContent("+OK\n+OK\n+QUEUED\n*1\n$9\ntwo words\n+OK\n");
    }
  }

  @Test
  void aRefusalNamesTheCommandAndTheCause() throws IOException {
    assertThat(proxy.call("CONFIG", "REWRITE"))
        .isEqualTo(
            new Reply.Failure(
                "ERR 'config|rewrite' does not work through the proxy: it is about one node, so"
                    + " send it to that node"));
    assertThat(proxy.call("CLUSTER", "SLOTS").toString()).contains("cluster support disabled");
  }

  @Test
  void aTransactionOverTwoSlotsRunsNothing() throws IOException {
    proxy.require("MULTI");
    proxy.require("SET", "a", "1");
    assertThat(proxy.call("SET", "b", "1").toString()).contains("CROSSSLOT");
    assertThat(proxy.call("EXEC").toString()).contains("EXECABORT");
    assertThat(proxy.require("DBSIZE").asLong()).isZero();
  }

  @Test
  void aWatchedKeyThatAnotherClientChangesAbortsTheTransaction() throws IOException {
    proxy.require("WATCH", "a");
    servers.connect(address).require("SET", "a", "theirs");
    proxy.require("MULTI");
    proxy.require("SET", "a", "ours");
    assertThat(proxy.require("EXEC")).isEqualTo(new Reply.Nil());
    assertThat(proxy.require("GET", "a").asText()).isEqualTo("theirs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void aSubscriberHearsWhatAValkeysDoes(String protocol) throws IOException {
    Endpoint valkey = servers.valkey();
    assertThat(conversation(address, protocol)).isEqualTo(conversation(valkey, protocol));
  }

  private List<Reply> conversation(Endpoint server, String protocol) throws IOException {
    RespClient subscriber = servers.connect(server);
    RespClient publisher = servers.connect(server);
    subscriber.require("HELLO", protocol);
    List<Reply> heard = new ArrayList<>();
    for (String line :
        List.of("SUBSCRIBE a", "SUBSCRIBE a", "PSUBSCRIBE b*", "SSUBSCRIBE c", "PING", "GET a")) {
      heard.add(subscriber.call(line.split(" ", -1)));
    }
    for (String line : List.of("PUBLISH a 1", "PUBLISH bb 2", "SPUBLISH c 3")) {
      heard.add(publisher.call(line.split(" ", -1)));
      heard.add(subscriber.receive());
    }
    for (String line :
        List.of("UNSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE b*", "SUNSUBSCRIBE", "GET a")) {
      heard.add(subscriber.call(line.split(" ", -1)));
    }
    return heard;
  }
}
