package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import io.baton.simulator.Wiring;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Messages that cross the cluster bus. */
class ClusterPubSubTest extends Scenario {
  private static final String TIMEOUT = "cluster-node-timeout 1000";

  @Test
  void aMessageTravelsOnlyToTheNodeWithASubscriber() {
    List<SimNode> nodes = form(30, 0).nodes();
    SimNode publisher = nodes.getFirst();
    List<String> heard = subscribe(nodes.get(1), "SUBSCRIBE news");
    subscribe(nodes.get(2), "SUBSCRIBE other");
    subscribe(nodes.get(3), "PSUBSCRIBE next.*");
    introduce(publisher);
    long bytes = stat(publisher, "pubsub_bytes_sent");

    publisher.run("PUBLISH news", "m".repeat(100));
    sim.runFor(10);

    assertThat(heard).hasSize(1);
    assertThat(stat(publisher, "pubsub_bytes_sent") - bytes).isEqualTo(24 + 4 + 100);
  }

  @Test
  void aNodeIsSentNothingMoreOnceItsLastSubscriberHasLeft() {
    List<SimNode> nodes = form(2, 0).nodes();
    SimClient client = app.connect(nodes.getLast());
    client.call("PSUBSCRIBE n*");
    introduce(nodes.getFirst());
    client.call("PUNSUBSCRIBE");
    sim.runFor(1200);
    long bytes = stat(nodes.getFirst(), "pubsub_bytes_sent");

    nodes.getFirst().run("PUBLISH news late");
    assertThat(stat(nodes.getFirst(), "pubsub_bytes_sent")).isEqualTo(bytes);
  }

  @Test
  void everyMessagePublishedAfterAReceiptIsDelivered() {
    List<SimNode> nodes = form(4, 0).nodes();
    RandomGenerator random = sim.random();
    nodes.getFirst().setDelay(20);
    for (int i = 0; i < 300; i++) {
      String channel = "c." + random.nextInt(40) + ".x";
      SimClient client = app.connect(nodes.get(random.nextInt(nodes.size())));
      List<String> heard = client.listen();
      String command =
          List.of(
                  "SUBSCRIBE " + channel,
                  "PSUBSCRIBE " + channel.replace("x", "?"),
                  "PSUBSCRIBE " + channel.replace("c", "[bc]"))
              .get(random.nextInt(3));
      client.call(command);
      nodes.get(random.nextInt(nodes.size())).run("PUBLISH", channel, i);
      sim.runUntil("message " + i + " arrives", () -> !heard.isEmpty());
      client.call("QUIT");
      sim.runFor(random.nextInt(60));
      if (random.nextInt(50) == 0) {
        SimNode restarted = nodes.get(random.nextInt(nodes.size()));
        restarted.crash();
        restarted.start();
        sim.runFor(200);
      }
    }
  }

  @Test
  void aReceiptInATransactionWaitsTooAndRepliesKeepTheirOrder() {
    List<SimNode> nodes = form(2, 0).nodes();
    SimNode publisher = nodes.getFirst();
    introduce(publisher);
    publisher.setDelay(50);
    SimClient client = app.connect(nodes.getLast());
    List<String> heard = client.listen();
    client.queue("MULTI");
    client.queue("SUBSCRIBE one");
    Answer exec = client.queue("EXEC");
    Answer second = client.queue("SUBSCRIBE two");

    assertThat(client.call("PING")).isEqualTo("[pong, ]");
    assertThat(exec.text() + second.text()).isEqualTo("[[subscribe, one, 1]][subscribe, two, 2]");
    publisher.run("PUBLISH one m");
    sim.runUntil("the message arrives", () -> !heard.isEmpty());
  }

  @Test
  void aPausedPublisherDelaysOneReceiptBrieflyAndThenStillDelivers() {
    List<SimNode> nodes = form(2, 0, "cluster-node-timeout 15000").nodes();
    SimNode publisher = nodes.getFirst();
    SimClient publishing = app.connect(publisher);
    publishing.call("PING");
    introduce(publisher);
    publisher.pause();
    publisher.partitionFrom(nodes.getLast());
    long began = sim.clock().millis();
    subscribe(nodes.getLast(), "SUBSCRIBE first");
    List<String> heard = subscribe(nodes.getLast(), "SUBSCRIBE news");
    assertThat(sim.clock().millis() - began).isBetween(500L, 620L);

    publishing.send("PUBLISH news m");
    sim.runFor(10);
    publisher.resume();
    sim.heal();
    sim.runUntil("the message arrives", () -> !heard.isEmpty());
  }

  @Test
  void aShardMessageStaysInsideItsShard() {
    SimCluster cluster = form(2, 1);
    Shard owner = cluster.shards().getLast();
    List<String> heard = subscribe(owner.replicas().getFirst(), "SSUBSCRIBE foo");

    // A node says which channels it wants once it has been sent a message.
    owner.primary().run("SPUBLISH foo first");
    sim.runFor(10);
    long sent = stat(owner.primary(), "messages_publishshard_sent");

    owner.primary().run("SPUBLISH foo m");
    sim.runFor(10);

    assertThat(heard).containsExactly("[smessage, foo, first]", "[smessage, foo, m]");
    assertThat(stat(owner.primary(), "messages_publishshard_sent")).isEqualTo(sent + 1);
  }

  @Test
  void aFloodDelaysNoHeartbeatAndItsBacklogIsBounded() {
    sim.setWiring(new Wiring(150, 10, 64 * 1024));
    List<SimNode> nodes = form(2, 0).nodes();
    SimNode publisher = nodes.getFirst();
    subscribe(nodes.getLast(), "PSUBSCRIBE news[0-9]");
    String links = publisher.call("CLUSTER LINKS").replaceAll("events[^]]*", "");
    String message = "m".repeat(1 << 20);
    IntStream.range(0, 80).forEach(_ -> publisher.run("PUBLISH newsy", message));

    assertThat(stat(publisher, "pubsub_messages_dropped")).isBetween(1L, 16L);
    long pongs = stat(publisher, "messages_pong_received");
    sim.runFor(4000);
    assertThat(stat(nodes.getLast(), "messages_publish_received")).isBetween(20L, 63L);
    assertThat(stat(publisher, "messages_pong_received") - pongs).isGreaterThanOrEqualTo(5);
    assertThat(publisher.call("CLUSTER LINKS").replaceAll("events[^]]*", "")).isEqualTo(links);
  }

  @Test
  void theBacklogIsAsLongAsItIsSet() {
    sim.setWiring(new Wiring(150, 10, 64 * 1024));
    List<SimNode> nodes = form(2, 0).nodes();
    SimNode publisher = nodes.getFirst();
    subscribe(nodes.getLast(), "SUBSCRIBE news");
    publisher.run("CONFIG SET cluster-link-sendbuf-limit 1mb");
    IntStream.range(0, 5).forEach(_ -> publisher.run("PUBLISH news", "m".repeat(1 << 20)));

    assertThat(stat(publisher, "pubsub_messages_dropped")).isBetween(3L, 4L);
  }

  private SimCluster form(int shards, int replicas) {
    return form(shards, replicas, TIMEOUT);
  }

  private SimCluster form(int shards, int replicas, String timeout) {
    return new SimCluster(
        sim,
        IntStream.range(0, shards)
            .mapToObj(i -> Shard.of(sim, "s" + i + "_", replicas, timeout))
            .toList());
  }

  /** A node's first message goes to every node, and each answers with its subscriptions. */
  private void introduce(SimNode publisher) {
    publisher.run("PUBLISH introduction m");
    sim.runFor(20);
  }

  private List<String> subscribe(SimNode node, String command) {
    SimClient client = app.connect(node);
    List<String> heard = client.listen();
    client.call(command);
    return heard;
  }

  private static long stat(SimNode node, String name) {
    Matcher line =
        Pattern.compile("cluster_stats_" + name + ":(\\d+)").matcher(node.call("CLUSTER INFO"));
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }
}
