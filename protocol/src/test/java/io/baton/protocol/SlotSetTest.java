package io.baton.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotSetTest {
  @Property(seed = "1", tries = 100)
  void survivesBothEncodings(@ForAll Set<@IntRange(max = 16383) Integer> members) {
    SlotSet slots = SlotSet.ALL.filter(members::contains);

    assertThat(slots.size()).isEqualTo(members.size());
    assertThat(SlotSet.parse(slots.toString())).isEqualTo(slots);
    assertThat(SlotSet.fromBitmap(slots.toBitmap(), 0)).isEqualTo(slots);
  }

  @Test
  void joinsNeighboursIntoRanges() {
    SlotSet slots = SlotSet.parse("0-4,5,16383").minus(SlotSet.of(2));
    assertThat(slots.format(" ")).isEqualTo("0-1 3-5 16383");
  }

  @ParameterizedTest
  @ValueSource(strings = {"16384", "5-4", "-1", "1-", "1,,2", "a"})
  void refusesWhatIsNotAListOfRanges(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> SlotSet.parse(text));
  }
}
