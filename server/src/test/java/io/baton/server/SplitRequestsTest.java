package io.baton.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.net.Access;
import io.baton.protocol.resp.RespWriter;
import java.io.ByteArrayOutputStream;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SplitRequestsTest {
  @Test
  @SuppressWarnings("try")
  void requestsOfAnySizeSurviveBeingCutAnywhere(@TempDir Path dir) throws Exception {
    var random = new SplittableRandom(1);
    var requests = new ByteArrayOutputStream();
    var expected = new StringBuilder();
    for (int i = 0; i < 2000; i++) {
      String text = i + "x".repeat(random.nextInt(1 << random.nextInt(16)));
      requests.writeBytes(
          i % 7 == 0 ? ("ECHO " + text + "\r\n").getBytes(UTF_8) : RespWriter.encode("ECHO", text));
      expected.append('$').append(text.length()).append("\r\n").append(text).append("\r\n");
    }
    byte[] bytes = requests.toByteArray();
    try (var servers = new Servers(dir);
        Socket socket = Access.OPEN.open(servers.baton(), Duration.ofSeconds(30))) {
      for (int at = 0, count; at < bytes.length; at += count) {
        count = Math.min(bytes.length - at, 1 + random.nextInt(1 << random.nextInt(17)));
        socket.getOutputStream().write(bytes, at, count);
      }
      String replies = new String(socket.getInputStream().readNBytes(expected.length()), UTF_8);
      assertThat(replies.contentEquals(expected)).isTrue();
    }
  }
}
