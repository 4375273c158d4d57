package io.baton.protocol.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorCodeTest {
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OTHER")
  void anErrorGivesBackItsCodeAndDetail(ErrorCode code) {
    Reply.Failure error = code.reply("what went wrong");

    assertThat(error.code()).isEqualTo(code);
    assertThat(error.detail()).isEqualTo("what went wrong");
    assertThat(ErrorCode.of(code.name())).isEqualTo(code);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ERR", "ASKED for too much", "moved 1 a:1", "MYAPP failed"})
  void onlyAWholeFirstWordIsACode(String message) {
    assertThat(ErrorCode.of(message)).isEqualTo(ErrorCode.OTHER);
  }

  @Test
  void aValueIsNoError() {
    assertThat(new Reply.Status("MOVED 1 a:1").isError(ErrorCode.MOVED)).isFalse();
  }

  @Test
  void anUnknownCodeCannotBeSent() {
    assertThatIllegalStateException().isThrownBy(() -> ErrorCode.OTHER.message("x"));
  }
}
