package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user with few rights must not see, or change for everyone. */
class LimitedUsersTest extends Scenario {
  private final SimNode node = sim.node("node").start();
  private final SimClient client = app.connect(node);

  @ParameterizedTest
  @ValueSource(strings = {"+@read +@connection", "+@all -@write -@admin", "+@all -@dangerous"})
  void anOrdinaryUserCannotStopExpiry(String rights) {
    node.run("ACL SETUSER reader on >word ~* " + rights);
    client.call("AUTH reader word");
    node.run("SET session value PX 10");

    assertThat(client.call("CLIENT IMPORT-SOURCE ON")).contains("NOPERM");

    sim.pollUntil("the key expires", () -> node.info("expired_keys").equals("1"));
    assertThat(client.call("GET session")).isEqualTo(Answer.NIL);
  }

  @Test
  void broadcastTrackingNamesOnlyKeysThatTheUserMayRead() {
    node.run("ACL SETUSER shop on >word ~cart:* %W~log:* (%R~price:* +get) +get +@connection");
    client.call("HELLO 3 AUTH shop word");
    client.call("CLIENT TRACKING ON BCAST");
    List<String> heard = client.listen();

    node.run("SET session:token value");
    node.run("MSET cart:1 a log:1 b price:1 c session:other d");
    client.call("PING");

    assertThat(heard)
        .singleElement()
        .asString()
        .contains("cart:1", "price:1")
        .doesNotContain("log:", "session:");
  }

  @Test
  void theKeysOfASlotAreListedOnlyToAUserWhoMayReadThemAll() {
    SimNode member = sim.node("member", "cluster-enabled yes").start();
    member.run("CLUSTER ADDSLOTS 3300");
    member.run("CONFIG SET cluster-require-full-coverage no");
    member.run("SET b value");
    member.run("ACL SETUSER shop on >word ~cart:* +cluster -@admin");
    SimClient shop = app.connect(member);
    shop.call("AUTH shop word");

    assertThat(shop.call("CLUSTER GETKEYSINSLOT 3300 10")).contains("NOPERM");
    member.run("ACL SETUSER shop %R~*");
    assertThat(shop.send("CLUSTER GETKEYSINSLOT 3300 10").success().asList()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CLIENT IMPORT-SOURCE ON", "MONITOR"})
  void aModeEndsWithTheRightToIt(String command) {
    node.run("ACL SETUSER operator on >word ~* +@all");
    client.call("AUTH operator word");
    client.listen();
    assertThat(client.call(command)).isEqualTo("OK");
    node.run("ACL SETUSER operator off -flushall");
    sim.runFor(10);
    assertThat(client.isOpen()).isTrue();

    node.run("ACL SETUSER operator -@admin");

    sim.runUntil("the connection is closed", () -> !client.isOpen());
  }

  @Test
  void logNamesTheDeniedCommandAndTheFirstKeyThatNoSelectorHas() {
    node.run("ACL SETUSER reader on >word +mget ~a", "(+mget ~a ~b)");
    client.call("AUTH reader word");

    assertThat(client.call("MGET b c")).contains("NOPERM");
    client.call("MGET a b c");

    assertThat(node.run("ACL LOG").asList()).hasSize(1);
    assertThat(node.call("ACL LOG")).containsPattern("object\\W+c\\W").contains("cmd=mget");
  }
}
