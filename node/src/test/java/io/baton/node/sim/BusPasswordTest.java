package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.membership.Member;
import io.baton.node.sim.SimCluster.Shard;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom the bus admits once nodes have a password, with no setting of its own. */
class BusPasswordTest extends Scenario {
  private static final long TIMEOUT = 1000;
  private static final String[] SETTINGS = {
    "cluster-enabled yes", "cluster-node-timeout " + TIMEOUT, "repl-diskless-sync-delay 0"
  };

  private final SimCluster cluster =
      new SimCluster(
          sim, Stream.of("a", "b", "c").map(name -> Shard.of(sim, name, 1, SETTINGS)).toList());
  private final List<SimNode> nodes = cluster.nodes();
  private final SimNode first = nodes.getFirst();

  @ParameterizedTest
  @ValueSource(strings = {"save ''", "requirepass other", "primaryauth other"})
  void aNodeWithoutThePasswordCannotJoinHearOrClaim(String setting) {
    protect("secret");
    first.run("SET b value");
    SimNode outsider = start("outsider", "other", setting);
    outsider.run("CLUSTER ADDSLOTSRANGE 0 16383");
    outsider.run("CLUSTER SET-CONFIG-EPOCH 100");
    List<String> heard = subscribe(outsider, "other");
    Moment refusal = first.whenLogs("it asked to join, and did not prove the password");

    meet(outsider, first);
    refusal.await();
    publishForAWhile();

    assertThat(nodes).allMatch(node -> members(node).size() == nodes.size());
    assertThat(members(outsider)).hasSize(1);
    assertThat(heard).isEmpty();
    assertThat(first.call("GET b")).isEqualTo("value");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "requirepass secret",
        "primaryauth secret",
        "user default off;user admin on >secret ~* +@all"
      })
  void aNodeWithThePasswordJoinsByItself(String settings) {
    protect("secret");
    SimNode newcomer = sim.node("newcomer", SETTINGS).configure(settings.split(";", -1)).start();
    newcomer.call(settings.contains("admin") ? "AUTH admin secret" : "AUTH secret");

    meet(newcomer, first);

    awaitLinked(with(newcomer));
    awaitAuthenticated(with(newcomer));
  }

  @Test
  void thePasswordOfAUserWithoutTheRightsOfANodeIsNotEnough() {
    protect("secret");
    first.run("ACL SETUSER app on >other ~* +@all -@admin");
    Moment refusal = first.whenLogs("did not prove the password");

    meet(start("outsider", "other", "primaryuser app", "primaryauth other"), first);

    refusal.await();
    assertThat(members(first)).hasSameSizeAs(nodes);
  }

  @Test
  void anAdministratorMayIntroduceANodeWithoutThePassword() {
    protect("secret");
    SimNode newcomer = start("newcomer", "");

    meet(first, newcomer);

    awaitLinked(with(newcomer));
    assertThat(first.call("CLUSTER INFO")).contains("cluster_nodes_unauthenticated:1\r\n");
  }

  @Test
  void aMembersIdIsNotEnoughEvenAfterRestartsOrForNodesThatJoinedAfterItDied() {
    protect("secret");
    SimNode dead = cluster.shards().getLast().replicas().getFirst();
    dead.crash();
    SimNode late = start("late", "secret", "requirepass secret");
    meet(late, first);
    List<SimNode> alive = with(late).stream().filter(SimNode::isUp).toList();
    awaitLinked(alive);
    sim.runFor(100);
    alive.forEach(SimNode::crash);
    alive.forEach(node -> node.start().run("AUTH secret"));

    SimNode copy = sim.node("copy", SETTINGS);
    copy.disk().write("nodes.conf", dead.disk().read("nodes.conf").orElseThrow());
    Moment refusal = late.whenLogs("must prove the password");
    List<String> heard = subscribe(copy.start(), "");
    meet(copy, late);
    refusal.await();
    publishForAWhile();

    assertThat(heard).isEmpty();
    assertThat(alive).noneMatch(node -> node.call("CLUSTER NODES").contains(copy.address() + ":"));
  }

  @Test
  void whoeverGetsAMembersAddressAndFileButNotThePasswordHearsNothing() {
    protect("secret");
    SimNode replica = nodes.getLast();
    replica.crash();

    replica.configure("requirepass ''", "primaryauth ''").start();
    List<String> heard = subscribe(replica, "");
    publishForAWhile();

    assertThat(heard).isEmpty();
    assertThat(members(first)).filteredOn(Member::isFailed).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"primaryauth requirepass", "requirepass primaryauth"})
  void thePasswordChangesOnARunningClusterWhoseLinksBreakAtEveryStep(String order) {
    protect("secret");
    List<String> alarms = alarms();

    for (String directive : order.split(" ", -1)) {
      for (SimNode node : nodes) {
        node.run("CONFIG SET", directive, "changed");
        cutAndAwaitLinks(node);
      }
    }

    assertThat(alarms).isEmpty();
    Moment refusal = first.whenLogs("did not prove the password");
    meet(start("outsider", "secret", "requirepass secret"), first);
    refusal.await();
  }

  @Test
  void nodesGetAUserOfTheirOwnOneByOne() {
    protect("secret");
    List<String> alarms = alarms();
    nodes.forEach(node -> node.run("ACL SETUSER node on >own +psync +replconf +ping +cluster"));

    for (SimNode node : nodes) {
      node.run("CONFIG SET primaryuser node primaryauth own");
      cutAndAwaitLinks(node);
    }

    assertThat(alarms).isEmpty();
  }

  @Test
  void aPasswordComesAndGoesAndComesAgainWithNoMessageLost() {
    List<String> alarms = alarms();
    List<String> heard = subscribe(nodes.getLast(), "");
    int published = 0;

    for (String password : List.of("secret", "", "again")) {
      for (SimNode node : nodes) {
        node.run("CONFIG SET requirepass", password);
        for (int i = 0; i < 150; i++) {
          first.run("PUBLISH news", published++);
          sim.runFor(1);
        }
      }
      sim.runFor(10);
      nodes.forEach(this::cutAndAwaitLinks);
    }

    awaitAuthenticated(nodes);
    assertThat(heard).hasSize(published);
    assertThat(alarms).isEmpty();
  }

  @Test
  void aProtectedClusterFailsOver() {
    protect("secret");
    SimNode replica = cluster.shards().getFirst().replicas().getFirst();
    first.run("SET b value");
    sim.pollUntil("the replica has the key", cluster::isInStep);

    first.crash();

    sim.pollUntil("the replica serves", () -> replica.call("GET b").equals("value"));
    first.start().run("AUTH secret");
    sim.pollUntil("the old primary follows", () -> first.isInStepWith(replica));
  }

  @Test
  void protectedModeShutsOutOtherMachinesUntilThereIsAPassword() {
    SimNode lone = start("lone", "", "protected-mode yes");
    Moment refusal = lone.whenLogs("this node is in protected mode");

    meet(first, lone);
    refusal.await();
    sim.runFor(2 * TIMEOUT);
    assertThat(members(lone)).hasSize(1);

    protect("secret");
    lone.run("CONFIG SET requirepass secret");
    meet(first, lone);
    awaitLinked(with(lone));
  }

  @Test
  void theBusSecretAloneAdmitsANode() {
    protect("secret");
    nodes.forEach(node -> node.run("CONFIG SET cluster-bus-secret ours"));
    SimNode newcomer = start("newcomer", "", "cluster-bus-secret ours", "protected-mode yes");

    meet(newcomer, first);

    awaitLinked(with(newcomer));
  }

  private void protect(String password) {
    for (String directive : List.of("primaryauth", "requirepass")) {
      for (SimNode node : nodes) {
        node.configure(directive + " " + password).run("CONFIG SET", directive, password);
      }
    }
    sim.runFor(200);
  }

  private SimNode start(String name, String password, String... settings) {
    SimNode node = sim.node(name, SETTINGS).configure(settings).start();
    node.call("AUTH", password);
    return node;
  }

  private List<String> subscribe(SimNode node, String password) {
    SimClient client = app.connect(node);
    client.call("AUTH", password);
    List<String> heard = client.listen();
    assertThat(client.call("SUBSCRIBE news")).contains("subscribe");
    return heard;
  }

  private void publishForAWhile() {
    for (int i = 0; i < 40; i++) {
      first.run("PUBLISH news private");
      sim.runFor(TIMEOUT / 10);
    }
  }

  /** Grows by each refusal or suspicion that a node logs. */
  private List<String> alarms() {
    List<String> alarms = new ArrayList<>();
    for (SimNode node : nodes) {
      node.readLog(
          line -> {
            if (line.contains("Refused the bus link") || line.contains("has not answered")) {
              alarms.add(line);
            }
          });
    }
    return alarms;
  }

  private void cutAndAwaitLinks(SimNode node) {
    nodes.stream().filter(other -> !other.equals(node)).forEach(node::cutFrom);
    sim.runFor(10);
    awaitLinked(nodes);
  }

  private void awaitLinked(List<SimNode> all) {
    sim.pollUntil(
        "all nodes have links to each other",
        () ->
            all.stream()
                .map(node -> node.call("CLUSTER NODES"))
                .allMatch(view -> view.split(" connected", -1).length - 1 == all.size()));
  }

  private void awaitAuthenticated(List<SimNode> all) {
    sim.pollUntil(
        "all nodes have authenticated",
        () ->
            all.stream()
                .allMatch(node -> node.call("CLUSTER INFO").contains("_unauthenticated:0\r\n")));
  }

  private List<SimNode> with(SimNode another) {
    return Stream.concat(nodes.stream(), Stream.of(another)).toList();
  }

  private static void meet(SimNode asked, SimNode other) {
    asked.run("CLUSTER MEET", other.address(), other.endpoint().port());
  }

  private static List<Member> members(SimNode node) {
    return node.latestNode().cluster().topology().members();
  }
}
