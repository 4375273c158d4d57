package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.node.config.Settings;
import io.baton.protocol.resp.Reply;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class RenamedCommandsTest extends Scenario {
  private final SimNode node =
      sim.node(
              "node",
              "appendonly yes",
              "repl-diskless-sync-delay 0",
              "rename-command FLUSHALL ''",
              "rename-command SET put",
              "rename-command CONFIG a-long-secret-name",
              "rename-command BLPOP await",
              "rename-command EXEC commit",
              "rename-command PUBLISH tell",
              "rename-command BITFIELD bits",
              "rename-command PFSELFTEST ''")
          .start();
  private final SimClient client = app.connect(node);

  @Test
  void clientsAndScriptsKnowOnlyTheNewName() {
    assertThat(client.call("FLUSHALL")).contains("unknown command 'FLUSHALL'");
    assertThat(client.call("SET k v")).contains("unknown command 'SET'");
    assertThat(client.call("PUT k v")).isEqualTo("OK");
    assertThat(client.call("A-LONG-SECRET-NAME SET hz 20")).isEqualTo("OK");
    assertThat(client.call("EVAL", "return redis.call('set', 'k', 'w')", 0))
        .contains("Unknown command");
    assertThat(client.call("EVAL", "return redis.call('put', 'k', 'w')", 0)).isEqualTo("OK");
    assertThat(client.call("GET k")).isEqualTo("w");
  }

  @Test
  void replicasAndTheLogGetTheDeclaredName() {
    SimNode replica = sim.node("replica", "rename-command SET other").start();
    replica.run("REPLICAOF", node.endpoint().host(), node.endpoint().port());
    sim.pollUntil("the replica has synced", () -> replica.isInStepWith(node));
    SimClient listener = app.connect(replica);
    listener.call("SUBSCRIBE news");
    List<String> heard = listener.listen();
    Answer awaited = app.connect(node).send("AWAIT list 0");

    client.call("PUT long", distinctText(300_000));
    for (String line : List.of("MULTI", "PUT k v", "RPUSH list a b", "TELL news hello", "COMMIT")) {
      assertThat(client.call(line)).doesNotStartWith("-");
    }
    assertThat(awaited.success().asList()).hasSize(2);
    sim.pollUntil("the replica has it all", () -> replica.isInStepWith(node) && !heard.isEmpty());
    long digest = digestOf(node);
    assertThat(digestOf(replica)).isEqualTo(digest);
    assertThat(node.info("sync_full")).isEqualTo("1");

    replica.crash();
    node.crash();
    node.configure("rename-command put changed").start();
    assertThat(digestOf(node)).isEqualTo(digest);
  }

  @Test
  void rightsAndSecretsGoByTheDeclaredName() {
    node.run("ACL SETUSER writer on >word %W~* +set +bitfield");
    client.call("AUTH writer word");
    assertThat(client.call("PUT k v")).isEqualTo("OK");
    assertThat(client.call("BITS k GET u8 0")).contains("NOPERM");
    assertThat(client.call("A-LONG-SECRET-NAME GET hz")).contains("NOPERM", "config|get");

    node.run("A-LONG-SECRET-NAME SET slowlog-log-slower-than 0 primaryauth hush");
    assertThat(node.call("SLOWLOG GET")).contains("primaryauth").doesNotContain("hush");
  }

  @Test
  void commandListsNeitherADisabledCommandNorANewName() {
    assertThat(node.run("COMMAND LIST").asList())
        .map(Reply::asText)
        .contains("set", "config|get")
        .doesNotContain("flushall", "put");
    assertThat(node.run("COMMAND INFO flushall set put a-long-secret-name|get").asList())
        .map(info -> info instanceof Reply.Nil ? "" : info.asList().getFirst().asText())
        .containsExactly("", "", "set", "config|get");
    assertThat(node.run("COMMAND GETKEYS put k v").asList())
        .map(Reply::asText)
        .containsExactly("k");
  }

  @Test
  void aNameMustExistAndTheNewOneMustBeFree() {
    var settings = new Settings();
    settings.load("rename-command", List.of("KEYS", ""));
    assertThatThrownBy(() -> settings.load("rename-command", List.of("KEYS", "k")))
        .hasMessage("No such command in rename-command");
    assertThatThrownBy(() -> settings.load("rename-command", List.of("GET", "set")))
        .hasMessage("Target command name already exists");
  }
}
