package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the runtime interfaces promise, on real loopback sockets. */
@Timeout(30)
abstract class TransportContract {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  private static final int MORE_THAN_THE_KERNEL_BUFFERS = 24 << 20;

  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final Transport transport;
  private EventLoop loop;

  TransportContract(Transport transport) {
    this.transport = transport;
    this.loop = newLoop(20_000);
  }

  private EventLoop newLoop(long lingerMillis) {
    var owner =
        new EventLoop.Owner() {
          @Override
          public void linkFailed(Endpoint remote, Throwable cause) {
            events.add("link failed: " + cause.getMessage());
          }

          @Override
          public void taskFailed(Throwable cause) {
            events.add("task failed: " + cause.getMessage());
          }
        };
    return new EventLoop("test", owner, transport, lingerMillis);
  }

  @AfterEach
  void closeLoop() {
    loop.close();
  }

  @Test
  void closingTheLoopFreesWhatAConnectingLinkHadQueued() throws Exception {
    int port = listen(Echo::new);
    Link link =
        onLoop(
            () -> {
              Link dialled = loop.dialer().dial(new Endpoint("127.0.0.1", port), new Recorder());
              dialled.send(bytes("never sent"));
              loop.halt();
              return dialled;
            });
    loop.close();
    loop = newLoop(1);

    assertThat(link.unsentBytes()).isZero();
  }

  @Test
  void closingWhileClientsConnectLogsNothing() throws Exception {
    var logged = new ByteArrayOutputStream();
    var handler = new StreamHandler(logged, new SimpleFormatter());
    Logger netty = Logger.getLogger("io.netty");
    netty.addHandler(handler);
    for (int round = 0; round < 30; round++) {
      int port = listen(Echo::new);
      var connected = new CountDownLatch(3);
      Thread clients = Thread.ofPlatform().start(() -> connectUntilRefused(port, connected));
      connected.await();
      loop.close();
      clients.join();
      loop = newLoop(1);
    }
    netty.removeHandler(handler);
    handler.flush();

    assertThat(logged.toString(UTF_8)).isEmpty();
  }

  private static void connectUntilRefused(int port, CountDownLatch connected) {
    try {
      while (true) {
        new Socket(LOOPBACK, port).close();
        connected.countDown();
      }
    } catch (IOException expected) {
      // The port is closed.
    }
  }

  @Test
  void dialledLinkSendsWhatWasWrittenBeforeItConnected() throws Exception {
    int port = listen(Echo::new);
    Link link =
        onLoop(
            () -> {
              Link dialled = loop.dialer().dial(new Endpoint("localhost", port), new Recorder());
              dialled.send(bytes("early"));
              events.add("unsent " + dialled.unsentBytes());
              return dialled;
            });

    expect("unsent 5", "connected", "drained", "received early");
    assertThat(onLoop(link::remote)).isEqualTo(new Endpoint("127.0.0.1", port));
    assertThat(onLoop(link::local).host()).isEqualTo("127.0.0.1");
  }

  @Test
  void failedDialsAreReportedOnlyAfterDialReturns() throws Exception {
    for (int port : List.of(freePort(), 0, 70_000)) {
      onLoop(
          () -> {
            loop.dialer().dial(new Endpoint("127.0.0.1", port), new Recorder()).send(bytes("x"));
            return events.add("returned");
          });
      expect("returned");
      assertThat(events.take()).matches("closed (Connection refused|not an address).*");
    }
  }

  @Test
  void slowReaderGetsEveryByteInOrderAndThenTheLinkDrains() throws Exception {
    byte[] payload = payload();
    try (Pair pair = connect()) {
      long unsent =
          onLoop(
              () -> {
                var sizes = new Random(1);
                for (int at = 0; at < payload.length; ) {
                  int size = Math.min(payload.length - at, sizes.nextInt(1 << sizes.nextInt(20)));
                  pair.link.write(payload, at, size);
                  pair.link.flush();
                  at += size;
                }
                return pair.link.unsentBytes();
              });
      assertThat(unsent).isBetween(1L, payload.length - 1L);
      assertThat(events).isEmpty();

      assertThat(pair.socket.getInputStream().readNBytes(payload.length)).isEqualTo(payload);
      expect("drained");
      assertThat(onLoop(pair.link::unsentBytes)).isZero();
    }
  }

  @Test
  void closeSendsWhatIsQueuedDropsLaterWritesAndSilencesTheListener() throws Exception {
    byte[] payload = payload();
    try (Pair pair = connect()) {
      loop.execute(
          () -> {
            pair.link.write(payload, 0, payload.length);
            pair.link.close();
            pair.link.send(bytes("late"));
          });
      assertThat(pair.socket.getInputStream().readAllBytes()).isEqualTo(payload);
    }
    assertThat(onLoop(events::isEmpty)).isTrue();
  }

  @Test
  void closeGivesUpOnAPeerThatDoesNotRead() throws Exception {
    loop.close();
    loop = newLoop(50);
    try (Pair pair = connect()) {
      onLoop(
          () -> {
            pair.link.send(payload());
            pair.link.close();
            return null;
          });
      Awaitility.await().until(() -> onLoop(pair.link::unsentBytes) == 0);
      assertThat(pair.socket.getInputStream().readAllBytes())
          .hasSizeLessThan(MORE_THAN_THE_KERNEL_BUFFERS);
    }
  }

  @Test
  void peerThatStopsSendingStillGetsItsReplies() throws Exception {
    try (var socket = new Socket(LOOPBACK, listen(Echo::new))) {
      socket.getOutputStream().write(bytes("last words"));
      socket.shutdownOutput();
      assertThat(socket.getInputStream().readAllBytes()).isEqualTo(bytes("last words"));
      expect("echo closed");
    }
  }

  @Test
  void aListenerMayAnswerAtLengthLongAfterThePeerHasStoppedSending() throws Exception {
    byte[] payload = payload();
    try (Pair pair = connect()) {
      onLoop(
          () -> {
            pair.link.handOver(
                new Recorder() {
                  @Override
                  public boolean inputEnded() {
                    return events.add("input ended");
                  }
                });
            return null;
          });
      pair.socket.shutdownOutput();
      expect("input ended");
      loop.execute(
          () -> {
            pair.link.send(payload);
            pair.link.close();
          });
      assertThat(pair.socket.getInputStream().readAllBytes().length).isEqualTo(payload.length);
    }
  }

  @Test
  void whatWasNeverFlushedIsNotSentToAPeerThatStopsSending() throws Exception {
    try (Pair pair = connect()) {
      onLoop(
          () -> {
            pair.link.write(bytes("not yet"), 0, 7);
            return null;
          });
      pair.socket.shutdownOutput();
      assertThat(pair.socket.getInputStream().readAllBytes()).isEmpty();
    }
  }

  @Test
  void aStreamIsReadAsThePeerTakesItAndIsThenClosed() throws Exception {
    try (Pair pair = connect()) {
      var content =
          new ByteArrayInputStream(payload()) {
            @Override
            public void close() {
              events.add("stream closed");
            }
          };
      long unread =
          onLoop(
              () -> {
                pair.link.write(bytes("<"), 0, 1);
                pair.link.write(Channels.newChannel(content), MORE_THAN_THE_KERNEL_BUFFERS);
                pair.link.send(bytes(">"));
                pair.link.close();
                return pair.link.unreadBytes();
              });

      assertThat(unread).isGreaterThan(MORE_THAN_THE_KERNEL_BUFFERS / 2);
      assertThat(pair.socket.getInputStream().read()).isEqualTo('<');
      assertThat(pair.socket.getInputStream().readNBytes(MORE_THAN_THE_KERNEL_BUFFERS))
          .isEqualTo(payload());
      assertThat(pair.socket.getInputStream().readAllBytes()).isEqualTo(bytes(">"));
      expect("stream closed");
    }
  }

  @Test
  void writeToAResetPeerIsReportedOnceAndNotFromInsideTheWrite() throws Exception {
    Pair pair = connect();
    onLoop(
        () -> {
          pair.socket.setSoLinger(true, 0);
          pair.close();
          pair.link.send(payload());
          return events.add("returned");
        });
    expect("returned");
    assertThat(events.take()).startsWith("closed ");
    assertThat(onLoop(pair.link::unsentBytes)).isZero();
    assertThat(onLoop(pair.link::remote).host()).isEqualTo("127.0.0.1");
    assertThat(events).isEmpty();
  }

  @Test
  void linkThatBreaksInsideTheAcceptorStillTellsItsListener() throws Exception {
    int port = freePort();
    ServerPort bound = ServerPort.bind(loop, List.of("127.0.0.1"), port);
    try (var socket = new Socket(LOOPBACK, port)) {
      socket.setSoLinger(true, 0);
    }
    loop.execute(
        () ->
            bound.accept(
                link -> {
                  link.send(bytes("greeting"));
                  return new Recorder();
                }));

    assertThat(events.take()).startsWith("closed ");
  }

  @Test
  void listenerThatThrowsLosesOnlyItsOwnLink() throws Exception {
    try (Pair faulty = connect();
        Pair healthy = connect()) {
      var thrower =
          new Recorder() {
            @Override
            public void received(byte[] bytes, int offset, int length) {
              throw new IllegalStateException("bug");
            }
          };
      onLoop(
          () -> {
            faulty.link.handOver(thrower);
            return null;
          });
      faulty.socket.getOutputStream().write(1);
      expect("link failed: bug", "closed internal error: java.lang.IllegalStateException: bug");
      assertThat(faulty.socket.getInputStream().read()).isEqualTo(-1);

      healthy.socket.getOutputStream().write(bytes("fine"));
      expect("received fine");
    }
  }

  @Test
  void tasksThatThrowAreReportedToTheOwner() throws Exception {
    Runnable bug =
        () -> {
          throw new AssertionError("bug");
        };
    loop.execute(() -> loop.schedule(0, bug));
    loop.execute(() -> loop.endOfTurn(bug));
    expect("task failed: bug", "task failed: bug");
  }

  @Test
  void endOfTurnComesBeforeNewInputAndAZeroDelayComesAfter() throws Exception {
    try (Pair pair = connect()) {
      onLoop(
          () -> {
            pair.socket.getOutputStream().write(bytes("input"));
            loop.schedule(0, () -> events.add("scheduled"));
            loop.schedule(0, () -> events.add("cancelled")).cancel();
            loop.endOfTurn(() -> loop.endOfTurn(() -> events.add("end of turn")));
            return events.add("returned");
          });
      expect("returned", "end of turn", "received input", "scheduled");
      assertThat(onLoop(events::isEmpty)).isTrue();
    }
  }

  @Test
  void haltedLoopRunsNothingMore() throws Exception {
    try (Pair pair = connect()) {
      onLoop(
          () -> {
            pair.socket.getOutputStream().write(bytes("input"));
            loop.endOfTurn(() -> events.add("task"));
            loop.halt();
            return null;
          });
    }
    loop.close();
    loop = newLoop(0);
    assertThat(events).isEmpty();
  }

  @Test
  void takenPortIsNamed() throws Exception {
    try (var taken = new ServerSocket(0, 1, LOOPBACK)) {
      int port = taken.getLocalPort();
      assertThatThrownBy(() -> ServerPort.bind(loop, List.of("127.0.0.1"), port))
          .hasMessage("cannot listen on 127.0.0.1:" + port + ": Address already in use");
    }
  }

  @Test
  void closingTheLoopFreesThePort() throws Exception {
    int port = listen(Echo::new);
    loop.close();
    loop = newLoop(0);
    assertThatThrownBy(() -> new Socket(LOOPBACK, port).close())
        .isInstanceOf(ConnectException.class);
  }

  private record Pair(Socket socket, Link link) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  private class Recorder implements Link.Listener {
    @Override
    public void connected() {
      events.add("connected");
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      events.add("received " + new String(bytes, offset, length, UTF_8));
    }

    @Override
    public void drained() {
      events.add("drained");
    }

    @Override
    public void closed(String reason) {
      events.add("closed " + reason);
    }
  }

  private final class Echo implements Link.Listener {
    private final Link link;

    Echo(Link link) {
      this.link = link;
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      link.write(bytes, offset, length);
      loop.endOfTurn(link::flush);
    }

    @Override
    public void closed(String reason) {
      events.add("echo closed");
    }
  }

  private Pair connect() throws Exception {
    var accepted = new CompletableFuture<Link>();
    int port =
        listen(
            link -> {
              accepted.complete(link);
              return new Recorder();
            });
    return new Pair(new Socket(LOOPBACK, port), accepted.get());
  }

  private int listen(Function<Link, Link.Listener> acceptor) throws IOException {
    int port = freePort();
    ServerPort bound = ServerPort.bind(loop, List.of("127.0.0.1", "-::1"), port);
    loop.execute(() -> bound.accept(acceptor));
    return port;
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, LOOPBACK)) {
      return socket.getLocalPort();
    }
  }

  private <T> T onLoop(Callable<T> work) throws Exception {
    var task = new FutureTask<>(work);
    loop.execute(task);
    return task.get();
  }

  private void expect(String... expected) throws InterruptedException {
    var seen = new ArrayList<String>();
    while (seen.size() < expected.length) {
      seen.add(events.poll(5, SECONDS));
    }
    assertThat(seen).containsExactly(expected);
  }

  private static byte[] payload() {
    var payload = new byte[MORE_THAN_THE_KERNEL_BUFFERS];
    new Random(7).nextBytes(payload);
    return payload;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void aUnixSocketServesAndAPortMovesOnTheLoop(@TempDir Path dir) throws Exception {
    ServerPort unix = ServerPort.bind(loop, dir.resolve("s"));
    ServerPort tcp = ServerPort.bind(loop, List.of("127.0.0.1"), freePort());
    int port = freePort();
    onLoop(
        () -> {
          unix.accept(Echo::new);
          tcp.accept(Echo::new);
          tcp.moveTo(List.of("127.0.0.1"), port);
          return true;
        });

    for (SocketAddress address :
        List.of(
            UnixDomainSocketAddress.of(dir.resolve("s")), new InetSocketAddress(LOOPBACK, port))) {
      try (var client = SocketChannel.open(address)) {
        client.write(ByteBuffer.wrap(bytes("x")));
        assertThat(Channels.newInputStream(client).read()).isEqualTo('x');
      }
    }
  }
}
