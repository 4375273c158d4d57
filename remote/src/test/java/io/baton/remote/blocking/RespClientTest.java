package io.baton.remote.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RespClientTest {
  @AutoClose private RespClient client;
  @AutoClose private Socket server;

  @BeforeEach
  void connect() throws IOException {
    try (var port = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      var endpoint = new Endpoint("127.0.0.1", port.getLocalPort());
      client = RespClient.connect(endpoint, Duration.ofMillis(200));
      server = port.accept();
    }
  }

  @Test
  void pipelinedRepliesComeInOrder() throws IOException {
    answer("+A\r\n:2\r\n");
    client.send("x");
    client.send("y");

    assertThat(client.receive()).isEqualTo(new Reply.Status("A"));
    assertThat(client.receive()).isEqualTo(new Reply.Int(2));
    assertThat(server.getInputStream().readNBytes(22))
        .asString(UTF_8)
        .isEqualTo("*1\r\n$1\r\nx\r\n*1\r\n$1\r\ny\r\n");
  }

  @Test
  void requireThrowsAnErrorReply() throws IOException {
    answer("-ERR no\r\n");

    assertThatThrownBy(() -> client.require("SET", "key", "value"))
        .hasMessageEndingWith("refused SET key: ERR no");
  }

  @Test
  void lateReplyIsNotTakenForTheNextCommands() throws IOException {
    assertThatThrownBy(() -> client.call("x")).hasCauseInstanceOf(SocketTimeoutException.class);
    answer("+LATE\r\n");

    assertThatThrownBy(() -> client.call("y")).isInstanceOf(IOException.class);
  }

  private void answer(String replies) throws IOException {
    server.getOutputStream().write(replies.getBytes(UTF_8));
  }
}
