package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test with a stage of its own, whose trace is printed if the test fails. */
abstract class OnStage {
  /** Slow enough that a script can act while a move copies. */
  static final Pace SLOWLY = new Pace(4, 100_000);

  final Stage stage = new Stage(Long.getLong("baton.seed", 1));

  @RegisterExtension
  final AfterEachCallback end =
      context -> {
        if (context.getExecutionException().isPresent()) {
          System.out.println(
              context.getDisplayName() + "\n" + String.join("\n", stage.sim.trace()));
        }
        stage.close();
      };

  void assertRefused(Request request, String... words) {
    long jobsBefore = stage.controller.state().lastJob();
    assertThatThrownBy(() -> stage.plan(request))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(words);
    assertThat(stage.controller.state().lastJob()).isEqualTo(jobsBefore);
  }
}
