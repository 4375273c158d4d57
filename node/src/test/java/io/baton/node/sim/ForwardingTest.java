package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.protocol.resp.Reply;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client that follows no redirect stays with a primary that hands over. */
class ForwardingTest extends GroupScenario {
  private final SimClient client = app.connect(primary);

  ForwardingTest() {
    client.call("PING");
  }

  @Test
  void aPipelineKeepsItsOrderAmongCommandsThatAreAnsweredHere() {
    switchOver(primary, replica);

    List<Answer> answers =
        List.of(
                "INCR counter",
                "PING",
                "GET counter",
                "NOSUCH",
                "SELECT 1",
                "INCR counter",
                "INCR counter",
                "SELECT 0",
                "GET",
                "GET counter",
                "HELLO 3",
                "GET absent")
            .stream()
            .map(client::queue)
            .toList();
    client.flush();

    assertThat(answers.stream().map(answer -> answer.text().split("[ ,]", -1)[0]))
        .containsExactly(
            "1", "PONG", "1", "-ERR", "OK", "1", "2", "OK", "-ERR", "1", "[server", "(nil)");
    assertThat(replica.call("GET counter")).isEqualTo("1");
    assertThat(client.call("ROLE")).startsWith("[slave");
    assertThat(primary.info("forwarded_clients")).isEqualTo("1");
    assertThat(primary.info("forwarded_commands")).isEqualTo("6");
  }

  @Test
  void itFollowsTheLeadAroundAndIsServedHereAgain() {
    List<Answer> answers = new ArrayList<>();
    for (int turn = 0; turn < 6; turn++) {
      beginSwitch(nodes.get(turn % 3), nodes.get((turn + 1) % 3), "");
      for (int i = 0; i < 200; i++) {
        answers.add(client.send("INCR counter"));
        sim.runFor(i % 20 == 0 ? 1 : 0);
      }
      awaitFollowers(nodes.get((turn + 1) % 3));
    }

    assertThat(answers.stream().map(Answer::text))
        .isEqualTo(IntStream.rangeClosed(1, 1200).mapToObj(Integer::toString).toList());
    sim.runFor(200);
    assertThat(nodes).map(node -> node.info("forwarded_clients")).containsOnly("0");
  }

  @Test
  void thoseThatCameToAReplicaOrAskedToReadItStay() {
    SimClient early = app.connect(sibling);
    client.call("READONLY");
    switchOver(primary, replica);

    assertThat(early.call("INCR counter")).startsWith("-READONLY");
    assertThat(app.connect(primary).call("INCR counter")).startsWith("-READONLY");
    assertThat(client.call("GET counter")).isEqualTo("0");
    assertThat(primary.info("forwarded_commands")).isEqualTo("0");
  }

  @Test
  void nothingIsPassedOnToAPrimaryThatWasNamedByHand() {
    switchOver(primary, replica);
    client.call("INCR counter");
    SimNode stranger = sim.node("stranger").start();

    primary.run("REPLICAOF " + stranger.endpoint().host() + " " + stranger.endpoint().port());

    assertThat(client.call("INCR counter")).startsWith("-READONLY");
  }

  @Test
  void anOpenTransactionRunsOnTheNewPrimary() {
    client.call("MULTI");
    client.call("INCR counter");
    switchOver(primary, replica);
    assertThat(client.call("SELECT 2")).isEqualTo("QUEUED");
    assertThat(client.call("INCRBY counter 5")).isEqualTo("QUEUED");

    assertThat(client.call("EXEC")).isEqualTo("[1, OK, 5]");
    assertThat(client.call("INCR counter")).isEqualTo("6");
    assertThat(client.call("EXEC")).isEqualTo("-ERR EXEC without MULTI");
  }

  @Test
  void aWatchFailsAcrossASwitchAndWorksBetweenTwo() {
    client.call("WATCH counter");
    switchOver(primary, replica);
    assertThat(increment()).isEqualTo("(nil)");

    client.call("WATCH counter");
    assertThat(increment()).isEqualTo("[1]");

    client.call("WATCH counter");
    replica.run("INCR counter");
    assertThat(increment()).isEqualTo("(nil)");

    client.call("WATCH counter");
    client.call("UNWATCH");
    replica.run("INCR counter");
    assertThat(increment()).isEqualTo("[4]");

    client.call("WATCH counter");
    switchOver(replica, primary);
    assertThat(increment()).isEqualTo("(nil)");
  }

  @Test
  void aBlockedClientWaitsOnThroughSwitchesAndGetsItsElement() {
    Answer waiting = client.send("BLPOP jobs 0");
    Answer behind = client.send("INCR counter");
    switchOver(primary, replica);
    switchOver(replica, sibling);
    switchOver(sibling, primary);
    switchOver(primary, sibling);
    assertThat(waiting.isDone()).isFalse();

    sibling.run("RPUSH jobs one");

    assertThat(waiting.text()).isEqualTo("[jobs, one]");
    assertThat(behind.text()).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"BLPOP jobs 3", "BLMPOP 3 1 jobs LEFT", "XREAD BLOCK 3000 STREAMS s $"})
  void aBlockedClientKeepsItsDeadline(String command) {
    long begun = sim.clock().millis();
    Answer waiting = client.send(command);
    sim.runFor(1000);
    switchOver(primary, replica);
    sim.runFor(1000);
    switchOver(replica, sibling);

    assertThat(waiting.text()).isEqualTo("(nil)");
    assertThat(sim.clock().millis() - begun).isBetween(2990L, 3050L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCAN", "HSCAN hash", "SSCAN set", "ZSCAN sorted"})
  void aScanThatChangesNodeMissesNothing(String command) {
    List<String> names = IntStream.range(0, 600).mapToObj(i -> "name" + i).toList();
    for (String name : names) {
      Stream.of("SET %s 1", "HSET hash %s 1", "SADD set %s", "ZADD sorted 1 %s")
          .forEach(write -> client.queue(write.formatted(name)));
    }
    client.call("PING");

    Set<String> found = new HashSet<>();
    String cursor = "0";
    int pages = 0;
    do {
      List<Reply> page = client.send(command, cursor, "COUNT", 100).success().asList();
      page.getLast().asList().forEach(name -> found.add(name.asText()));
      cursor = page.getFirst().asText();
      assertThat(Long.parseLong(cursor)).isLessThan(1L << 53);
      if (++pages == 2) {
        switchOver(primary, replica);
      }
    } while (!cursor.equals("0"));

    assertThat(pages).isGreaterThan(2);
    String foreign = client.send(command, 0).success().asList().getFirst().asText();
    assertThat(app.connect(sibling).call(command, foreign)).startsWith("-ERR invalid cursor");
    assertThat(found).containsAll(names);
  }

  @Test
  void aReaderOfTheReplicaCanStillWatch() {
    client.call("READONLY");
    switchOver(primary, replica);

    client.call("WATCH counter");
    client.call("GET counter");

    assertThat(primary.info("forwarded_commands")).isEqualTo("2");
    assertThat(increment()).isEqualTo("[1]");
  }

  @Test
  void aScriptRunsOnceWhateverItsError() {
    String script = "redis.call('INCR', 'counter') return {err = 'REDIRECT own'}";
    switchOver(primary, replica);
    String digest = client.call("SCRIPT LOAD", script);

    assertThat(client.call("EVALSHA", digest, 0)).isEqualTo("-REDIRECT own");
    assertThat(client.call("GET counter")).isEqualTo("1");
  }

  @Test
  void messagesAndWaitGoToThePrimary() {
    SimClient subscriber = app.connect(sibling);
    List<String> heard = subscriber.listen();
    subscriber.call("SUBSCRIBE news");
    switchOver(primary, replica);

    client.call("PUBLISH news hello");

    assertThat(client.call("WAIT 2 0")).isEqualTo("2");
    sim.runFor(10);
    assertThat(heard).containsExactly("[message, news, hello]");
  }

  @Test
  void aCachingClientHearsOfAChangeOnlyAfterTheValue() {
    client.call("HELLO 3");
    client.call("CLIENT TRACKING ON");
    switchOver(primary, replica);
    List<String> heard = client.listen();

    for (int micros = 0; micros < 1000; micros += 25) {
      sim.afterMicros(micros, () -> app.connect(replica).send("INCR counter"));
      String cached = client.call("GET counter");
      heard.clear();
      sim.runFor(20);
      assertThat(!heard.isEmpty() || replica.call("GET counter").equals(cached)).isTrue();
    }
  }

  @Test
  void bothNodesJudgeTheUsersRights() {
    nodes.forEach(node -> node.run("ACL SETUSER app on >secret ~c* +@read +@write"));
    client.call("AUTH app secret");
    switchOver(primary, replica);

    assertThat(client.call("INCR counter")).isEqualTo("1");
    assertThat(replica.call("CLIENT LIST USER app")).hasLineCount(1);
    assertThat(client.call("INCR other")).startsWith("-NOPERM");
    replica.run("ACL SETUSER app -incr");
    assertThat(client.call("INCR counter")).startsWith("-NOPERM");

    replica.run("ACL DELUSER app");
    sim.runFor(10);
    assertThat(client.call("GET counter")).startsWith("-MASTERDOWN").contains("WRONGPASS");
    sim.runUntil("it is closed", () -> !client.isOpen());
  }

  @Test
  void repliesThatWereSwitchedOffStaySo() {
    switchOver(primary, replica);
    Answer first = client.queue("CLIENT REPLY SKIP");
    client.queue("INCR counter");
    client.queue("INCR counter");
    client.flush();
    sim.runFor(50);

    // The client takes the only reply for that of its first request.
    assertThat(first.text()).isEqualTo("2");
    assertThat(replica.call("GET counter")).isEqualTo("2");
  }

  @Test
  void aClientThatStopsSendingGetsAllItsReplies() {
    switchOver(primary, replica);
    List<Answer> answers =
        IntStream.range(0, 1000).mapToObj(_ -> client.queue("INCR counter")).toList();
    client.flush();
    client.endOutput();

    assertThat(answers.getLast().text()).isEqualTo("1000");
    sim.runUntil("it is closed", () -> !client.isOpen());
  }

  @Test
  void suchAClientGetsAnElementThatIsThereAndWaitsForNoOther() {
    switchOver(primary, replica);
    replica.run("RPUSH jobs one");
    Answer first = client.queue("BLPOP jobs 0");
    Answer second = client.queue("BLPOP jobs 0");
    client.flush();
    client.endOutput();

    assertThat(first.text()).isEqualTo("[jobs, one]");
    assertThat(second.text()).isEqualTo(Answer.CLOSED);
    assertThat(replica.info("blocked_clients")).isEqualTo("0");
  }

  @Test
  void anErrorOfThisNodesKeepsItsPlace() {
    switchOver(primary, replica);
    client.call("WATCH counter");
    Answer read = client.queue("GET counter");
    Answer stray = client.send("EXEC");

    assertThat(read.text()).isEqualTo("0");
    assertThat(stray.text()).isEqualTo("-ERR EXEC without MULTI");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionThatEitherNodeForbidsRunsNothing(boolean here) {
    nodes.forEach(node -> node.run("ACL SETUSER app on >secret ~* +@all"));
    client.call("AUTH app secret");
    switchOver(primary, replica);
    client.call("MULTI");
    client.call("INCR counter");
    (here ? primary : replica).run("ACL SETUSER app " + (here ? "-incr" : "-multi"));

    assertThat(client.call("EXEC")).startsWith("-EXECABORT").contains("NOPERM");
    assertThat(client.call("GET counter")).isEqualTo("0");
  }

  @Test
  void waitingAtThePrimaryIsNotBeingIdle() {
    switchOver(primary, replica);
    primary.run("CONFIG SET timeout 5");
    replica.run("CLIENT PAUSE 12000 WRITE");

    assertThat(client.call("INCR counter")).isEqualTo("1");
    sim.runFor(3000);
    assertThat(client.isOpen()).isTrue();
  }

  @Test
  void aPrimaryThatIsDownIsNamedAndTheClientGoesOnLater() {
    switchOver(primary, replica);
    replica.crash();

    assertThat(client.call("INCR counter"))
        .startsWith("-MASTERDOWN The command has not run.")
        .contains(replica.endpoint().toString());

    replica.start();
    awaitLeader();
    assertThat(client.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aWriteWhoseReplyIsLostIsNotSentAgain() {
    switchOver(primary, replica);
    client.call("INCR counter");
    replica.blockTo(primary);

    Answer write = client.send("INCR counter");
    sim.runFor(70_000);

    assertThat(write.text()).startsWith("-IOERR").contains("may or may not have run");
    sim.runUntil("it is closed", () -> !client.isOpen());
    assertThat(replica.call("GET counter")).isEqualTo("2");
  }

  @Test
  void aStoppingNodeClosesItsClientsBetweenReplies() {
    SimClient worker = app.connect(primary);
    Answer waiting = worker.send("BLPOP jobs 0");
    sim.runFor(10);
    primary.terminate();
    long acknowledged = 0;
    while (client.call("INCR counter").equals(Long.toString(acknowledged + 1))) {
      acknowledged++;
    }

    assertThat(client.isOpen()).isFalse();
    assertThat(waiting.text()).isEqualTo(Answer.CLOSED);
    sim.runUntil("it has stopped", () -> !primary.isUp());
    assertThat(awaitLeader().call("GET counter")).isEqualTo(Long.toString(acknowledged));
  }

  private String increment() {
    client.call("MULTI");
    client.call("INCR counter");
    return client.call("EXEC");
  }

  @Test
  void aBlockedReadMissesNoEntryThatIsAddedDuringASecondSwitch() {
    switchOver(primary, replica);
    replica.run("XADD s 1-1 old entry");
    Answer read = client.send("XREAD BLOCK 0 STREAMS s $");
    sim.runFor(50);
    sibling
        .at(NodePoint.LEADING_GROUP)
        .then(() -> sim.afterMicros(1, () -> sibling.run("XADD s 2-1 new entry")));
    switchOver(replica, sibling);
    assertThat(read.text()).contains("2-1").doesNotContain("1-1");
  }

  @Test
  void aWaitThatIsRoutedAgainKeepsItsDeadline() {
    switchOver(primary, replica);
    long began = sim.clock().millis();
    Answer wait = client.send("WAIT 5 1000");
    sim.runFor(600);
    switchOver(replica, sibling);
    assertThat(wait.text()).isEqualTo("2");
    assertThat(sim.clock().millis() - began).isBetween(1000L, 1100L);
  }

  @Test
  void aSubscriberStillLearnsWhyAKeyHasGone() {
    primary.run("CONFIG SET notify-keyspace-events Egx");
    client.call("PSUBSCRIBE __keyevent@0__:*");
    List<String> events = client.listen();
    switchOver(primary, replica);
    replica.run("SET deleted v");
    replica.run("UNLINK deleted");
    replica.run("SET brief v PX 10");
    sim.runUntil("the key expires", () -> events.size() == 3);
    assertThat(events.getFirst()).contains(":del, deleted");
    assertThat(events.getLast()).contains(":expired, brief");
  }
}
