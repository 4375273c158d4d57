package io.baton.verify.bench;

import static io.baton.verify.bench.Contender.BATON;
import static io.baton.verify.bench.Contender.REDIS;
import static io.baton.verify.bench.Contender.VALKEY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest {
  private final Results results = new Results(List.of(REDIS, BATON, VALKEY));

  @Test
  void costIsTheMedianOverTheLowerPeers() {
    Metric time = Metric.cost("Time", 1);
    add(BATON, time, 9, 1, 2, 4);
    add(VALKEY, time, 6);
    add(REDIS, time, 12);

    assertThat(results.table())
        .isEqualTo(
            """
            | | Baton | Valkey | Redis | Baton / better peer |
            |---|--:|--:|--:|--:|
            | Time | 3.0 (1.0 to 9.0) | 6.0 | 12.0 | 0.50 |
            """);
  }

  @Test
  void rateIsComparedWithTheHigherPeers() {
    var rate = new Metric("Rate", 0, Metric.Kind.RATE);
    add(BATON, rate, 3000);
    add(VALKEY, rate, 1000);
    add(REDIS, rate, 2000);

    assertThat(results.table()).contains("| Rate | 3,000 | 1,000 | 2,000 | 1.50 |");
  }

  @Test
  void aRareFaultIsNotHiddenByAMedian() {
    var errors = new Metric("Errors", 0, Metric.Kind.FAULTS);
    add(BATON, errors, 0, 2, 0);
    add(VALKEY, errors, 0, 0, 0);

    assertThat(results.table()).contains("| Errors | 2 | 0 | - | - |");
  }

  private void add(Contender contender, Metric metric, double... samples) {
    for (double sample : samples) {
      results.add(contender, metric, sample);
    }
  }
}
