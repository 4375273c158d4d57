package io.baton.controller.survey;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private final Timeline timeline = new Timeline();

  @Test
  void aRestartCountsFromItsNextReadingAndASilenceLeavesAGap() {
    timeline.add(1000, List.of(new Activity("a", 100, 0, 1)));
    timeline.add(2000, List.of(new Activity("a", 150, 100, 7), new Activity("b", 9999, 0, 1)));
    timeline.add(3000, List.of());
    timeline.add(4000, List.of(new Activity("a", 900, 100, 1)));

    assertThat(timeline.points()).containsExactly(new Timeline.Point(2000, 50, 2, 7));
  }

  @Test
  void itKeepsAnHour() {
    for (long i = 0; i < 2000; i++) {
      timeline.add(i * Timeline.INTERVAL_MILLIS, List.of(new Activity("a", i, 0, 1)));
    }

    assertThat(timeline.points()).hasSize(720);
  }
}
