package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.protocol.Words;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the proxy may send twice, or to a replica. */
class RetryRulesTest {
  private static final CommandBindings BINDINGS = new CommandBindings(() -> "");

  @ParameterizedTest
  @CsvSource({
    "GET k, READ",
    "MGET k, READ",
    "HSCAN k 0, READ_OF_PRIMARY",
    "EVALSHA_RO s 0, READ_OF_PRIMARY",
    "FCALL_RO f 0, READ_OF_PRIMARY",
    "TIME, READ_OF_PRIMARY",
    "SET k v, WRITE",
    "EVAL s 0, WRITE",
    "PUBLISH c m, WRITE",
    "BLPOP k 0, WRITE",
    "SCRIPT FLUSH, WRITE"
  })
  void aCommandsEffectFollowsFromItsDeclaration(String line, RoutedRequest.Effect effect) {
    byte[] typed = line.getBytes(UTF_8);

    assertThat(BINDINGS.find(new Request().set(Words.split(typed, 0, typed.length))).effect())
        .isEqualTo(effect);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MOVED 1 a:1",
        "ASK 1 a:1",
        "REDIRECT a:1",
        "TRYAGAIN later",
        "CLUSTERDOWN The cluster is down",
        "LOADING data",
        "MASTERDOWN no link",
        "READONLY replica script: x",
        "UNBLOCKED force unblock, instance state changed"
      })
  void aCommandThatDidNotRunIsSentAgain(String error) {
    assertThat(RoutedRequest.isRejection(new Reply.Failure(error))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ERR MOVED",
        "WRONGTYPE key",
        "OOM full",
        "LOADINGS of my own",
        "UNBLOCKED client unblocked via CLIENT UNBLOCK"
      })
  void anyOtherErrorGoesToTheClient(String error) {
    assertThat(RoutedRequest.isRejection(new Reply.Failure(error))).isFalse();
  }
}
