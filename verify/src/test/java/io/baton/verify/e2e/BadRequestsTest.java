package io.baton.verify.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BadRequestsTest {
  private static final String PONG = "+PONG\r\n";

  private NodeProcess node;
  private RespClient bystander;

  /** The server has far too little memory for the lengths that are declared to it. */
  @BeforeAll
  void startServer(@TempDir Path dir) throws Exception {
    node =
        NodeProcess.start(
            ServerProgram.baton(
                "-Xmx48m", "-XX:MaxDirectMemorySize=48m", "-XX:+ExitOnOutOfMemoryError"),
            dir);
    bystander = node.connect();
  }

  @AfterAll
  void stopServer() throws IOException {
    node.close();
    bystander.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*x\r\n",
        "*99999999999999999999\r\n",
        "*1\r\n:1\r\n",
        "*1\r\n$-5\r\n",
        "*1\r\n$536870913\r\n",
        "*1\r\n$4\r\nPINGPONG\r\n",
        "SET key \"unclosed\r\n"
      })
  void malformedRequestCostsOnlyItsConnection(String malformed) throws IOException {
    try (Socket socket = send("PING\r\n" + malformed + "SET late 1\r\n")) {
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .matches("\\+PONG\r\n-ERR Protocol error: .+\r\n");
    }

    assertThat(bystander.require("DBSIZE").asLong()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*3\r\n$3\r\nSET\r\n$3\r\nkey\r\n$536870912\r\nthe first bytes",
        "*100000000\r\n$4\r\nMSET\r\n$3\r\nkey\r\n"
      })
  void declaredLengthAllocatesNothing(String beginning) throws IOException {
    // One write arrives as one read, so the PONG shows that the server has seen the length too.
    try (Socket socket = send("PING\r\n" + beginning)) {
      assertThat(socket.getInputStream().readNBytes(PONG.length())).asString(UTF_8).isEqualTo(PONG);

      assertThat(bystander.require("CLIENT", "LIST").asText())
          .contains(" addr=" + Ports.HOST + ":" + socket.getLocalPort() + " ");
      assertThat(socket.getInputStream().available()).isZero();
    }

    assertThat(bystander.require("DBSIZE").asLong()).isZero();
  }

  private Socket send(String bytes) throws IOException {
    var socket = new Socket(InetAddress.ofLiteral(Ports.HOST), node.ports().client());
    socket.setSoTimeout(30_000);
    socket.getOutputStream().write(bytes.getBytes(UTF_8));
    return socket;
  }
}
