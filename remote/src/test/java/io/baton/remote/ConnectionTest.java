package io.baton.remote;

import static io.baton.remote.ScriptedNetwork.NODE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.baton.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest implements Connection.Listener {
  private static final Handshake LOGIN =
      Handshake.NONE.then(bytes("auth;")).thenTry(bytes("capa;"));
  private static final List<String> FRAMES =
      List.of(
          "+OK\r\n",
          "-ERR no\r\n",
          ":-7\r\n",
          "$-1\r\n",
          "$4\r\n\r\n+x\r\n",
          "*0\r\n",
          "*2\r\n$0\r\n\r\n*1\r\n_\r\n",
          "%1\r\n+k\r\n,1.5\r\n",
          ">2\r\n+message\r\n$1\r\n>\r\n");

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final List<Object> events = new ArrayList<>();

  @Property(tries = 300)
  void repliesAndPushesReachTheirOwnersHoweverTheyAreCut(
      @ForAll @Size(max = 20) List<@IntRange(max = 8) Integer> picks, @ForAll long seed) {
    Connection connection = connect(Handshake.NONE);
    List<String> expected = new ArrayList<>();
    var stream = new StringBuilder();
    for (int pick : picks) {
      String frame = FRAMES.get(pick);
      String owner = frame.startsWith(">") ? "push" : "r" + expected.size();
      if (!frame.startsWith(">")) {
        connection.send(exchange(owner, 1));
      }
      expected.add(owner + " " + frame);
      stream.append(frame);
    }

    var random = new Random(seed);
    for (int at = 0, next; at < stream.length(); at = next) {
      next = Math.min(stream.length(), at + 1 + random.nextInt(30));
      peer().answer(stream.substring(at, next));
    }

    assertThat(events).isEqualTo(expected);
    assertThat(connection.isIdle()).isTrue();
  }

  @Test
  void aReplyThatDoesNotFitFailsOnlyItsOwnRequest() {
    var memory =
        new ReplyMemory() {
          long totalBytes;

          @Override
          public boolean grow(long heldBytes, long moreBytes) {
            boolean fits = totalBytes + moreBytes <= 10;
            totalBytes += fits ? moreBytes : 0;
            return fits;
          }

          @Override
          public void release(long heldBytes) {
            totalBytes -= heldBytes;
          }
        };
    var connection = new Connection(network, network, NODE, Handshake.NONE, this, memory);
    connection.send(exchange("a", 1));
    connection.send(exchange("b", 1));

    List.of("$12\r\nabc", "defghi", "j", "kl\r\n+O", "K\r\n").forEach(peer()::answer);

    assertThat(events)
        .containsExactly(
            "a -ERR the command has run, but its reply does not fit in memory\r\n", "b +OK\r\n");
    assertThat(memory.totalBytes).isZero();
  }

  @Test
  void theRequestsOfOneTurnLeaveTogether() {
    Connection connection = connect(Handshake.NONE);
    connection.send(exchange("a", 1));
    connection.send(exchange("b", 1));
    assertThat(peer().flushes).isEmpty();

    network.pass(0);

    assertThat(peer().flushes).containsExactly("ab");
  }

  @Test
  void aRequestMayTakeSeveralReplies() {
    Connection connection = connect(Handshake.NONE);
    connection.send(exchange("a", 2));
    connection.send(exchange("b", 1));

    peer().answer(":1\r\n:2\r\n:3\r\n");

    assertThat(events).containsExactly("a :1\r\n", "a :2\r\n", "b :3\r\n");
  }

  @Test
  void requestsWaitForTheHandshakeWhoseOptionalPartMayFail() {
    connect(LOGIN).send(exchange("a", 1));
    peer().answer("+OK\r\n");
    network.pass(0);
    assertThat(peer().flushes).containsExactly("auth;", "capa;");

    peer().answer("-ERR unknown subcommand\r\n");
    network.pass(0);

    assertThat(peer().flushes).containsExactly("auth;", "capa;", "a");
    assertThat(events).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', WRONGPASS invalid",
    "+OK, DENIED protected mode",
    "+OK, ERR max number of clients reached"
  })
  void aRejectedHandshakeSendsNoRequest(String before, String error) {
    connect(LOGIN).send(exchange("a", 1));

    peer().answer((before.isEmpty() ? "" : before + "\r\n") + "-" + error + "\r\n");
    network.pass(0);

    var rejected = new ConnectionFailure.Rejected(NODE, new Reply.Failure(error));
    assertThat(events).containsExactly("listener", rejected);
    assertThat(peer().flushes).doesNotContain("a");
    assertThat(peer().closed).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostRequestKnowsWhetherItMayHaveRun(boolean accepted) {
    connect(LOGIN).send(exchange("a", 1));
    peer().answer(accepted ? "+OK\r\n+OK\r\n" : "+OK\r\n");

    peer().hangUp();

    assertThat(events).containsExactly("listener", lost("it hung up", accepted));
  }

  @Test
  void onlySilenceWhileAReplyIsOwedCounts() {
    Connection connection = connect(Handshake.NONE);
    connection.timePassed(5000, 100);
    connection.send(exchange("a", 1));
    connection.timePassed(100, 100);
    peer().answer("$5\r\nab");
    connection.timePassed(100, 100);
    assertThat(events).isEmpty();

    connection.timePassed(1, 100);

    assertThat(events).containsExactly("listener", lost("it did not answer for 100 ms", true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP/1.1 400 Bad Request\r\n", "SSH-2", ":x\r\n"})
  void anotherProtocolFailsTheCall(String answer) {
    connect(Handshake.NONE).call(bytes("a"), events::add, events::add);

    peer().answer(answer);

    assertThat(events).containsExactly("listener", lost("it does not speak RESP", true));
  }

  @Test
  void anUnaskedReplyEndsTheConnection() {
    Connection connection = connect(Handshake.NONE);

    peer().answer("+OK\r\n");

    assertThat(connection.isClosed()).isTrue();
    assertThat(events).containsExactly("listener");
  }

  @Test
  void closingSilencesEarlierRequestsAndFailsLaterOnes() {
    Connection connection = connect(Handshake.NONE);
    connection.call(bytes("a"), _ -> connection.close(), events::add);
    connection.send(exchange("b", 1));
    peer().answer(":1\r\n:2\r\n");
    connection.send(exchange("c", 1));
    assertThat(events).isEmpty();

    network.pass(0);

    assertThat(events).containsExactly(lost("the connection is closed", false));
  }

  @Test
  void onlyAnIdleConnectionGivesUpItsLink() {
    Connection connection = connect(Handshake.NONE);
    connection.send(exchange("a", 1));
    assertThatIllegalStateException().isThrownBy(connection::detach);
    peer().answer("+OK\r\n");

    assertThat(connection.detach()).isSameAs(peer());
    assertThat(peer().closed).isFalse();
  }

  @Override
  public void pushed(byte[] bytes, int offset, int length) {
    events.add("push " + new String(bytes, offset, length, ISO_8859_1));
  }

  @Override
  public void failed(ConnectionFailure failure) {
    events.add("listener");
  }

  private Connection connect(Handshake handshake) {
    events.clear();
    return new Connection(network, network, NODE, handshake, this);
  }

  private ScriptedNetwork.Peer peer() {
    return network.peers.getLast();
  }

  private Exchange exchange(String name, int replies) {
    return new Exchange() {
      private int left = replies;

      @Override
      public byte[] request() {
        return bytes(name);
      }

      @Override
      public boolean replied(byte[] bytes, int offset, int length) {
        events.add(name + " " + new String(bytes, offset, length, ISO_8859_1));
        return --left == 0;
      }

      @Override
      public void failed(ConnectionFailure failure) {
        events.add(failure);
      }
    };
  }

  private static ConnectionFailure lost(String reason, boolean sent) {
    return new ConnectionFailure.Lost(NODE, reason, sent);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
