package io.baton.remote.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlotMapTest {
  private static final Endpoint ASKED = new Endpoint("asked", 1);

  @Test
  void clusterSlotsJoinsTheRangesOfAPrimary() {
    Reply reply =
        list(
            list(200, 299, list("b", 2), list("c", 3)),
            list(0, 99, list("", 1)),
            list(400, 400, list("b", 2), list("c", 3)));

    SlotMap map = SlotMap.ofClusterSlots(reply, ASKED);

    assertThat(map.shards())
        .containsExactly(
            new SlotMap.Route(SlotSet.range(0, 99), ASKED, List.of()),
            new SlotMap.Route(
                SlotSet.parse("200-299,400"), new Endpoint("b", 2), List.of(new Endpoint("c", 3))));
    assertThat(map.primaryOf(99)).isEqualTo(ASKED);
    assertThat(map.primaryOf(100)).isNull();
    assertThat(map.served().size()).isEqualTo(201);
  }

  @Test
  void clusterShardsPrefersTheLivePrimaryAndLeavesOutUnfitReplicas() {
    Reply reply =
        list(
            shard(
                list(0, 9),
                node("old", "master", "fail"),
                node("new", "master", "online"),
                node("fit", "replica", "online"),
                node("slow", "replica", "loading")),
            shard(list(), node("empty", "master", "online")));

    SlotMap map = SlotMap.ofClusterShards(reply, ASKED, false);

    assertThat(map.shards())
        .containsExactly(
            new SlotMap.Route(
                SlotSet.range(0, 9), new Endpoint("new", 1), List.of(new Endpoint("fit", 1))));
    assertThat(map.nodes()).hasSize(5);
    assertThat(SlotMap.ofClusterShards(reply, ASKED, true).primaryOf(0))
        .isEqualTo(new Endpoint("new", 2));
  }

  @Test
  void aMissingFieldIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SlotMap.ofClusterShards(list(list("slots", list())), ASKED, false))
        .withMessageContaining("nodes");
  }

  @Test
  void replicasDoNotCountAsAChangeOfPrimaries() {
    SlotMap alone = SlotMap.standalone(ASKED, List.of());

    assertThat(alone.hasPrimariesOf(SlotMap.standalone(ASKED, List.of(new Endpoint("r", 2)))))
        .isTrue();
    assertThat(alone.hasPrimariesOf(SlotMap.standalone(new Endpoint("r", 2), List.of()))).isFalse();
  }

  @Test
  void roleNamesTheOtherNodesOfAGroup() {
    assertThat(ReplicationRole.parse(list("master", 5, list(list("r", "2", "5")))))
        .isEqualTo(new ReplicationRole.Primary(List.of(new Endpoint("r", 2))));
    assertThat(ReplicationRole.parse(list("slave", "p", 1, "connected", 5)))
        .isEqualTo(new ReplicationRole.Replica(new Endpoint("p", 1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ReplicationRole.parse(list("sentinel", list())));
  }

  private static Reply shard(Reply slots, Object... nodes) {
    return list("slots", slots, "nodes", list(nodes));
  }

  private static Reply node(String host, String role, String health) {
    return list("endpoint", host, "port", 1, "tls-port", 2, "role", role, "health", health);
  }

  private static Reply list(Object... elements) {
    return new Reply.Aggregate('*', Arrays.stream(elements).map(SlotMapTest::reply).toList());
  }

  private static Reply reply(Object value) {
    return switch (value) {
      case Reply reply -> reply;
      case Integer number -> new Reply.Int(number);
      default -> new Reply.Bulk(value.toString().getBytes(UTF_8));
    };
  }
}
