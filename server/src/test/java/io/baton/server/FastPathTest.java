package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FastPathTest {
  private static final int PAIRS_PER_PIPELINE = 1000;
  private static final int PIPELINES = 30;

  /** Half of the smallest object. Timers and reads from the socket may allocate a little. */
  private static final int BYTES_PER_PAIR = 8;

  @AutoClose private final Servers servers;

  FastPathTest(@TempDir Path directory) {
    servers = new Servers(directory);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void getAndSetAllocateNothing(boolean clustered) throws IOException {
    Endpoint endpoint = clustered ? servers.cluster("baton", 1).getFirst() : servers.baton();
    RespClient client = servers.connect(endpoint);
    setAndGet(client);

    long before = bytesAllocatedBy(endpoint);
    setAndGet(client);
    assertThat(bytesAllocatedBy(endpoint) - before)
        .isLessThan(PIPELINES * PAIRS_PER_PIPELINE * BYTES_PER_PAIR);
  }

  @Test
  void eachRepeatOfACommandIsRoutedAndChecked() throws IOException {
    RespClient client = servers.connect(servers.cluster("baton", 2).getFirst());
    client.require("ACL", "SETUSER", "some", "on", "nopass", "+@all", "~bar", "~foo");
    client.require("AUTH", "some", "any");
    // Of these, only foo is in the second shard.
    List<String> keys = List.of("bar", "foo", "bar", "{bar}secret", "bar");
    for (String key : keys) {
      client.send("INCR", key);
    }

    assertThat(client.receive().asLong()).isEqualTo(1);
    assertThat(client.receive().toString()).contains("MOVED");
    assertThat(client.receive().asLong()).isEqualTo(2);
    assertThat(client.receive().toString()).contains("NOPERM");
    assertThat(client.receive().asLong()).isEqualTo(3);
  }

  private static void setAndGet(RespClient client) throws IOException {
    for (int pipeline = 0; pipeline < PIPELINES; pipeline++) {
      for (int i = 0; i < PAIRS_PER_PIPELINE; i++) {
        client.send("SET", "key" + i, "value");
        client.send("GET", "key" + i);
      }
      for (int i = 0; i < PAIRS_PER_PIPELINE; i++) {
        client.receive();
        assertThat(client.receive().asText()).isEqualTo("value");
      }
    }
  }

  private static long bytesAllocatedBy(Endpoint node) {
    Thread thread =
        Thread.getAllStackTraces().keySet().stream()
            .filter(candidate -> candidate.getName().startsWith("baton-node-" + node.port()))
            .findFirst()
            .orElseThrow();
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean())
        .getThreadAllocatedBytes(thread.threadId());
  }
}
