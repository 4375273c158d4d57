package io.baton.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedirectTest {
  private static final Endpoint FROM = new Endpoint("asked", 1);

  @Property(tries = 200)
  void everyRedirectIsReadBack(
      @ForAll @IntRange(max = KeySlot.COUNT - 1) int slot,
      @ForAll @IntRange(min = 1, max = 65_535) int port) {
    for (String host : List.of("10.0.0.1", "::1", "fe80::1:2", "node-1.example")) {
      var to = new Endpoint(host, port);
      assertThat(parse("MOVED " + slot + " " + to)).contains(new Redirect.Moved(slot, to));
      assertThat(parse("ASK " + slot + " " + to)).contains(new Redirect.Ask(slot, to));
      assertThat(parse("REDIRECT " + to)).contains(new Redirect.ToPrimary(to));
    }
  }

  @Property(tries = 300)
  void noTextAfterTheCodeMakesItThrow(@ForAll String text) {
    for (String start : List.of("MOVED ", "ASK 1 ", "REDIRECT ")) {
      assertThatCode(() -> parse(start + text)).doesNotThrowAnyException();
    }
  }

  @Test
  void anEmptyHostIsThatOfTheNodeThatReplied() {
    assertThat(parse("MOVED 5 :7001")).contains(new Redirect.Moved(5, new Endpoint("asked", 7001)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MOVED",
        "MOVED 1",
        "MOVED -1 a:1",
        "MOVED 16384 a:1",
        "MOVED x a:1",
        "MOVED 1 a:0",
        "ASK 1 a",
        "ASKED 1 a:1",
        "REDIRECT 1 a:1",
        "ERR 1 a:1",
        "MOVED 1 a:1 script: on line 1"
      })
  void anythingElseIsNoRedirect(String message) {
    assertThat(parse(message)).isEmpty();
  }

  @Test
  void aValueIsNoRedirect() {
    assertThat(Redirect.of(new Reply.Status("MOVED 1 a:1"), FROM)).isEmpty();
  }

  @Test
  void aRefusedExecGivesItsCause() {
    Reply.Failure moved = ErrorCode.MOVED.reply("1 a:1");

    assertThat(KnownError.causeOfAbort(KnownError.abortedBy(moved))).isEqualTo(moved);
    assertThat(KnownError.causeOfAbort(moved)).isEqualTo(moved);
  }

  private static Optional<Redirect> parse(String message) {
    return Redirect.of(new Reply.Failure(message), FROM);
  }
}
