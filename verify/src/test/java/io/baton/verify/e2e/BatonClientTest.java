package io.baton.verify.e2e;

import static io.baton.verify.e2e.EmbeddedPair.call;
import static io.baton.verify.e2e.EmbeddedPair.hostAndPort;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.baton.client.BatonClient;
import io.baton.client.UnknownOutcomeException;
import io.valkey.DefaultJedisClientConfig;
import io.valkey.Response;
import io.valkey.exceptions.JedisDataException;
import io.valkey.exceptions.JedisRedirectionException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class BatonClientTest {
  private EmbeddedPair pair;

  @BeforeEach
  void startPair(@TempDir Path dir) throws Exception {
    pair = new EmbeddedPair(dir);
  }

  @AfterEach
  void stopPair() {
    pair.close();
  }

  @Test
  void anIdleClientFindsTheNewPrimaryAfterTheOnlyNodeThatItWasGivenHasStopped() {
    try (BatonClient client = builder().build()) {
      client.incr("n");

      pair.stop(pair.first);

      assertThat(client.incr("n")).isEqualTo(2);
    }
  }

  @Test
  void aWriteWhoseReplyDoesNotComeIsReportedAndNotSentAgain() throws Exception {
    try (BatonClient client = impatient().build()) {
      call(pair.first, "CLIENT", "PAUSE", "60000", "WRITE");

      assertThatThrownBy(() -> client.incr("n"))
          .isInstanceOf(UnknownOutcomeException.class)
          .hasMessageStartingWith("INCR may or may not have run");

      await()
          .until(
              () ->
                  call(pair.first, "CLIENT", "LIST", "TYPE", "normal").asText().lines().count()
                      == 1);
      call(pair.first, "CLIENT", "UNPAUSE");
      assertThat(client.incr("n")).isEqualTo(1);
    }
  }

  @Test
  void aPipelineTellsWhichCommandsRanAndWhichMayHave() throws Exception {
    try (BatonClient client = impatient().build();
        var pipeline = client.pipelined()) {
      client.set("text", "x");
      call(pair.first, "CLIENT", "PAUSE", "60000", "WRITE");
      Response<String> before = pipeline.get("text");
      Response<Long> write = pipeline.incr("n");
      Response<String> after = pipeline.get("text");

      assertThatThrownBy(pipeline::sync).isInstanceOf(UnknownOutcomeException.class);

      assertThatThrownBy(write::get).isInstanceOf(UnknownOutcomeException.class);
      assertThat(List.of(before.get(), after.get())).containsOnly("x");
    }
  }

  @Test
  void aPipelineFollowsARedirectAndKeepsOtherErrorsToTheirCommands() throws Exception {
    try (BatonClient client = builder().build();
        var pipeline = client.pipelined()) {
      client.set("text", "x");
      pair.switchOverToSecond();
      Response<Long> wrong = pipeline.incr("text");
      List<Response<Long>> counts =
          IntStream.range(0, 2500).mapToObj(_ -> pipeline.incr("n")).toList();

      pipeline.sync();

      assertThatThrownBy(wrong::get).isInstanceOf(JedisDataException.class);
      assertThat(counts.getLast().get()).isEqualTo(2500);
    }
  }

  @Test
  void aTransactionThatIsRedirectedRunsNothingAndTheNextGoesToThePrimary() throws Exception {
    try (BatonClient client = builder().build()) {
      client.ping();
      pair.switchOverToSecond();

      try (var stale = client.transaction(false)) {
        assertThatThrownBy(() -> stale.watch("n")).isInstanceOf(JedisRedirectionException.class);
      }
      try (var fresh = client.multi()) {
        fresh.incr("n");
        assertThat(fresh.exec()).containsExactly(1L);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRYAGAIN later", "LOADING own", "READONLY own", "REDIRECT 127.0.0.1:1"})
  void aScriptThatReturnsAnErrorLikeANodesRunsOnce(String error) {
    try (BatonClient client = builder().build()) {
      assertThatThrownBy(
              () -> client.eval("redis.call('INCR', 'n') return {err = ARGV[1]}", 0, error))
          .isInstanceOf(JedisDataException.class)
          .hasMessage(error);

      assertThat(client.get("n")).isEqualTo("1");
    }
  }

  @Test
  void readsGoToAReplicaWhileThereIsOne() throws Exception {
    try (BatonClient client = builder().readFromReplicas(true).build()) {
      client.set("key", "value");
      await().until(() -> "value".equals(client.get("key")));
      assertThat(call(pair.first, "INFO", "commandstats").asText()).doesNotContain("cmdstat_get:");

      pair.kill(pair.second);

      assertThat(client.get("key")).isEqualTo("value");
    }
  }

  @Test
  void withoutAPrimaryACommandFailsOnceItsPatienceIsOver() {
    try (BatonClient client = builder().patience(Duration.ofMillis(200)).build()) {
      pair.kill(pair.first);

      assertThatThrownBy(() -> client.get("key"))
          .hasMessageContainingAll("no primary", "it is a replica");
    }
  }

  private BatonClient.Builder builder() {
    return BatonClient.builder(hostAndPort(pair.first));
  }

  private BatonClient.Builder impatient() {
    return builder().config(DefaultJedisClientConfig.builder().socketTimeoutMillis(300).build());
  }
}
