package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.simulator.Answer;
import io.baton.simulator.Conversation;
import io.baton.simulator.SimClient;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that is killed at the very instant at which a reply leaves it. */
class CommitBarrierTest extends Scenario {
  private final SimNode node = sim.node("node", "save ''", "repl-diskless-sync-delay 0");

  @ParameterizedTest
  @ValueSource(strings = {"everysec", "no"})
  void theLogHasTheWriteThoughAnFsyncIsSlow(String policy) {
    startWithLog("appendfsync " + policy);
    node.disk().setDelay(7000);
    node.run("INCR n");
    sim.runFor(1100);

    killAtReply("INCR n");

    node.disk().setDelay(0);
    assertThat(node.start().call("GET n")).isEqualTo("2");
  }

  @Test
  void soItHasOnANodeThatHasJustStarted() {
    node.configure("appendonly yes").start();

    killAtReply("INCR n");

    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void andAtAnyStepOfARewrite() {
    startWithLog();
    node.disk().setDelay(2);
    for (int step = 1; step <= 40; step++) {
      node.run("BGREWRITEAOF");
      sim.runFor(step);
      killAtReply("INCR n");
      assertThat(node.start().call("GET n")).isEqualTo("" + step);
    }
    assertThat(node.disk().names()).hasSize(3);
  }

  @Test
  void aReplicaHasTheWrite() {
    node.start();
    SimNode replica = sim.node("replica", "replicaof " + node.address() + " 6379").start();
    sim.pollUntil("it is in step", () -> replica.isInStepWith(node));
    sim.runFor(10);

    killAtReply("INCR n");

    sim.runFor(100);
    assertThat(replica.call("GET n")).isEqualTo("1");
  }

  @Test
  void aClientThatLeavesGetsNoEarlierReply() {
    startWithLog();

    killAtReply("INCR n", "QUIT");

    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void aBusyScriptNeitherKeepsEarlierRepliesBackNorLeavesATornTail() {
    startWithLog("aof-load-truncated no");

    killAtReply("INCR n", "EVAL \"redis.call('INCR', 'n') while true do end\" 0");

    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void aWriteThatFindsTheDiskFullIsNotAcknowledged() {
    startWithLog();
    node.disk().setFull(true);
    Answer caught = app.connect(node).send("INCR n");
    sim.runFor(2000);
    assertThat(caught.isDone()).isFalse();
    assertThat(node.call("PING")).isEqualTo("PONG");

    node.disk().setFull(false);
    assertThat(caught.text()).isEqualTo("1");
    node.crash();
    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void norOnALinkThatIsBackedUpAndSendsByItself() {
    SimClient client = backedUpClient();
    node.disk().setFull(true);

    assertHeldUntilThereIsRoom(client.send("INCR n"));

    assertThat(node.start().call("GET n")).isEqualTo("1");
  }

  @Test
  void norATransactionInTheMiddleOfWhichAnEarlierWriteFindsItFull() {
    SimClient client = backedUpClient();
    SimClient other = sim.clientMachine("other").connect(node);
    List.of("MULTI", "GET large", "INCR n", "INCR n").forEach(client::send);
    sim.runFor(10);
    node.disk().setFull(true);
    // Both run in one turn, and the large reply has the log written before the transaction ends.
    node.pause();
    other.send("INCR earlier");
    sim.runFor(10);
    Answer exec = client.send("EXEC");
    sim.runFor(10);
    node.resume();

    assertHeldUntilThereIsRoom(exec);

    assertThat(node.start().call("MGET earlier n")).isEqualTo("[1, 2]");
  }

  @Test
  void aSlowFsyncCostsAPowerCutTwoSecondsOfWritesAtMost() {
    startWithLog();
    node.disk().setDelay(7000);
    SimClient client = app.connect(node);
    List<Answer> writes = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      writes.add(client.send("INCR n"));
      sim.runFor(100);
    }

    assertThat(writes.stream().filter(Answer::isDone)).hasSizeBetween(15, 20);
    assertThat(node.call("EXISTS n")).isEqualTo("1");
    node.disk().setDelay(0);
    assertThat(writes.getLast().text()).isEqualTo("60");
  }

  /** Until the network heals, the node has more for this client than its link will take. */
  private SimClient backedUpClient() {
    startWithLog();
    node.run("SET large", "v".repeat(200_000));
    SimClient client = app.connect(node);

    assertThat(client.call("PING")).isEqualTo("PONG");
    client.send("GET large");
    node.blockTo(app);
    sim.runFor(10);
    return client;
  }

  /** Ends by killing the node as soon as the reply has come. */
  private void assertHeldUntilThereIsRoom(Answer reply) {
    sim.runFor(10);
    sim.heal();
    sim.runFor(2000);
    assertThat(reply.isDone()).isFalse();
    node.disk().setFull(false);
    reply.success();
    node.crash();
  }

  private void startWithLog(String... settings) {
    node.configure("appendonly yes").configure(settings).start();
    sim.pollUntil("it has a base", () -> node.info("aof_rewrites").equals("1"));
  }

  private void killAtReply(String... pipeline) {
    var requests = new ByteArrayOutputStream();
    List.of(pipeline).forEach(line -> requests.writeBytes(Conversation.request(line)));
    node.process()
        .runNow(
            () ->
                node.latestNode()
                    .acceptClient(new Tripwire())
                    .received(requests.toByteArray(), 0, requests.size()));
    sim.runUntil("it has replied", () -> !node.isUp());
    sim.runFor(1);
  }

  private final class Tripwire implements Link {
    private long unsent;
    private boolean tripped;

    @Override
    public void write(byte[] bytes, int offset, int length) {
      unsent += length;
    }

    @Override
    public void flush() {
      if (unsent > 0 && !tripped) {
        tripped = true;
        node.crash();
      }
    }

    @Override
    public long unsentBytes() {
      return unsent;
    }

    @Override
    public void handOver(Listener listener) {}

    @Override
    public void close() {
      flush();
    }

    @Override
    public Endpoint local() {
      return node.endpoint();
    }

    @Override
    public Endpoint remote() {
      return new Endpoint("127.0.0.1", 2);
    }
  }
}
