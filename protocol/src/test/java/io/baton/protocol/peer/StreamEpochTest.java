package io.baton.protocol.peer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamEpochTest {
  /** The second stream was abandoned, and a replica that was behind reports the fourth again. */
  private static final List<StreamEpoch> KNOWN =
      Stream.of(
              "first:2:before:10",
              "second:3:first:50",
              "third:4:first:200",
              "fourth:5:third:300",
              "fourth:5:third:20")
          .map(StreamEpoch::parse)
          .toList();

  @ParameterizedTest
  @CsvSource({
    "fourth, 300, 5",
    "fourth, 299, 4",
    "fourth, 199, 2",
    "fourth, 9, 1",
    "second, 60, 3",
    "first, 999, 2",
    "before, 999, 1"
  })
  void dataShortOfABranchHasTheEpochOfTheParent(String id, long offset, long epoch) {
    assertThat(StreamEpoch.epochAt(id, offset, KNOWN)).hasValue(epoch);
  }

  @Test
  void aStreamThatNobodyKnowsHasNoEpoch() {
    assertThat(StreamEpoch.epochAt("other", 100, KNOWN)).isEmpty();
  }

  @Test
  void streamsThatNameEachOtherAsParentsAreStillDated() {
    var known = List.of(StreamEpoch.parse("a:3:b:10"), StreamEpoch.parse("b:2:a:10"));

    assertThat(StreamEpoch.epochAt("a", 5, known)).hasValue(1);
  }
}
