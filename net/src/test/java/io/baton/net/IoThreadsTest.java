package io.baton.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class IoThreadsTest implements EventLoop.Owner {
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final Set<String> listenerThreads = ConcurrentHashMap.newKeySet();
  private final EventLoop loop = new EventLoop("home", this);
  private final IoThreads threads = new IoThreads(loop, this, () -> 2);
  private final int port;
  private volatile long leaveAfterBytes = Long.MAX_VALUE;

  IoThreadsTest() throws IOException {
    ServerPort bound = ServerPort.bind(loop, List.of("127.0.0.1"), 0);
    loop.execute(() -> bound.deal(() -> threads.next(Echo::new)));
    port = bound.number();
  }

  @AfterEach
  void close() {
    loop.close();
    threads.close();
    assertThat(events).noneMatch(event -> event.startsWith("failed"));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 3_000_000, Long.MAX_VALUE})
  void bytesStayInOrderWheneverTheLinkLeavesItsThread(long leaveAfter) throws Exception {
    leaveAfterBytes = leaveAfter;
    byte[] payload = new byte[12 << 20];
    new Random(1).nextBytes(payload);
    try (Socket socket = connect()) {
      var written = CompletableFuture.runAsync(() -> writeAndEnd(socket, payload));
      byte[] echoed = socket.getInputStream().readAllBytes();
      assertThat(Arrays.mismatch(echoed, payload))
          .as("the first wrong byte of %d", echoed.length)
          .isEqualTo(-1);
      written.join();
    }
    assertThat(events.take()).isEqualTo("closed by the peer");
  }

  @Test
  void aPeerThatStopsSendingBeforeItIsAcceptedIsAnswered() throws IOException {
    for (int i = 0; i < 500; i++) {
      try (Socket socket = connect()) {
        writeAndEnd(socket, new byte[] {7});
        assertThat(socket.getInputStream().readAllBytes()).containsExactly(7);
      }
    }
  }

  @Test
  void everyListenerRunsOnTheLoop() throws IOException {
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      sockets.add(connect());
      sockets.getLast().getOutputStream().write(i);
    }
    for (int i = 0; i < 5; i++) {
      try (Socket socket = sockets.get(i)) {
        assertThat(socket.getInputStream().read()).isEqualTo(i);
      }
    }
    assertThat(listenerThreads).singleElement().asString().startsWith("home");
  }

  @Test
  void aResetReachesTheListener() throws Exception {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(1);
      assertThat(socket.getInputStream().read()).isEqualTo(1);
      socket.setSoLinger(true, 0);
    }
    assertThat(events.take()).doesNotStartWith("failed");
  }

  @Override
  public void linkFailed(Endpoint remote, Throwable cause) {
    events.add("failed: " + cause);
  }

  @Override
  public void taskFailed(Throwable cause) {
    events.add("failed: " + cause);
  }

  private Socket connect() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), port);
  }

  private static void writeAndEnd(Socket socket, byte[] payload) {
    try {
      socket.getOutputStream().write(payload);
      socket.shutdownOutput();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Echo implements Link.Listener {
    private final Link link;
    private long receivedBytes;

    Echo(Link link) {
      this.link = link;
      leaveIfDue();
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      listenerThreads.add(Thread.currentThread().getName());
      receivedBytes += length;
      link.write(bytes, offset, length);
      link.flush();
      leaveIfDue();
    }

    @Override
    public void closed(String reason) {
      events.add(reason);
    }

    private void leaveIfDue() {
      if (receivedBytes >= leaveAfterBytes) {
        link.leaveIoThread();
      }
    }
  }
}
