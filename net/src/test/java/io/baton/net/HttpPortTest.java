package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.baton.net.HttpEndpoints.Page;
import io.baton.net.HttpPort.Request;
import io.baton.net.HttpPort.Response;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HttpPortTest {
  private static final String HOST = "127.0.0.1";
  private static final String UNFINISHED = "GET /health HTTP/1.1\r\nHost: x\r\n";
  private static final Duration FOR_EVER = Duration.ofHours(1);

  private final List<AutoCloseable> open = new ArrayList<>();
  private int port;

  @BeforeEach
  void choosePort() throws IOException {
    try (var probe = new ServerSocket(0)) {
      port = probe.getLocalPort();
    }
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable part : open) {
      part.close();
    }
  }

  @Test
  void unfinishedRequestsGiveWayToNewConnections() throws Exception {
    serve(HOST, FOR_EVER);
    List<Socket> stalled = new ArrayList<>();
    while (stalled.size() < 40) {
      stalled.add(send(UNFINISHED));
    }

    assertThat(exchange("GET /health HTTP/1.0\r\n\r\n")).endsWith("GET /health \n");
    for (Socket socket : stalled.subList(0, 37)) {
      assertThat(rest(socket)).isEmpty();
    }
    stalled.getLast().getOutputStream().write("Connection: close\r\n\r\n".getBytes(UTF_8));
    assertThat(rest(stalled.getLast())).startsWith("HTTP/1.1 200");
  }

  @Test
  void aClientThatTakesTooLongIsClosed() throws Exception {
    serve(HOST, Duration.ofMillis(50));

    assertThat(rest(send(""))).isEmpty();
    assertThat(rest(send(UNFINISHED))).isEmpty();
    assertThat(rest(send("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf"))).isEmpty();
  }

  @Test
  void theIpv4WildcardLeavesIpv6Alone() throws Exception {
    InetAddress ipv6 = InetAddress.ofLiteral("::1");
    assumeTrue(NetworkInterface.getByInetAddress(ipv6) != null, "needs IPv6");
    serve("*", FOR_EVER);

    assertThat(exchange("GET / HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 200");
    assertThatThrownBy(() -> new Socket(ipv6, port).close()).isInstanceOf(ConnectException.class);
  }

  @Test
  void unusualRequestsGetOneFittingResponse() throws Exception {
    serve(HOST, FOR_EVER);

    assertThat(exchange("PUT /a%20b?q HTTP/1.0\r\nContent-Length: 6\r\n\r\nabcdef"))
        .endsWith("PUT /a b abcd\n");
    assertThat(exchange("HEAD / HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\n");
    assertThat(exchange("PING\r\n")).startsWith("HTTP/1.1 400");
    assertThat(exchange("GET /% HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 400");
    assertThat(exchange("GET /1 HTTP/1.1\r\n\r\nGET /2 HTTP/1.1\r\n\r\n"))
        .contains("connection: close")
        .endsWith("GET /1 \n");
    Socket halfClosed = send("GET /3 HTTP/1.1\r\n\r\n");
    halfClosed.shutdownOutput();
    assertThat(rest(halfClosed)).endsWith("GET /3 \n");
  }

  @Test
  void protectedModeKeepsThePagesFromOtherMachines() {
    var protectedMode = new AtomicBoolean(true);
    var pages =
        new HttpEndpoints(
            Runnable::run, Map.of("/health", () -> new Page(true, "well")), protectedMode::get);

    assertThat(pages.answer(healthCheckFrom("198.51.100.1")).status()).isEqualTo(403);
    assertThat(pages.answer(healthCheckFrom("::1")).status()).isEqualTo(200);
    protectedMode.set(false);
    assertThat(pages.answer(healthCheckFrom("198.51.100.1")).status()).isEqualTo(200);
  }

  private static Request healthCheckFrom(String client) {
    return new Request(InetAddress.ofLiteral(client), "GET", "/health", Map.of(), new byte[0]);
  }

  /** Takes four connections, and echoes a request with four bytes of its body. */
  private void serve(String host, Duration clientTime) throws IOException {
    var http = HttpPort.bind(List.of(host), port, new HttpPort.Limits(4, clientTime, 4), null);
    open.add(http);
    http.serve(
        request ->
            Response.text(
                200,
                String.join(
                    " ", request.method(), request.path(), new String(request.body(), UTF_8))));
  }

  private String exchange(String request) throws IOException {
    return rest(send(request));
  }

  private Socket send(String text) throws IOException {
    var socket = new Socket(InetAddress.ofLiteral(HOST), port);
    open.add(socket);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  /** What comes until the server closes the connection, or resets it for its unread bytes. */
  private static String rest(Socket socket) throws IOException {
    try {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (SocketException e) {
      return "";
    }
  }
}
