package io.baton.server;

import static io.baton.node.config.ProcessDirectives.OOM_SCORE_ADJ;
import static io.baton.node.config.ProcessDirectives.OOM_SCORE_ADJ_VALUES;

import io.baton.node.config.ProcessDirectives.OomScoring;
import io.baton.node.config.Settings;
import io.baton.runtime.Scheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Tells Linux how readily to kill this process when memory runs out, by the node's role. */
final class OomScore {
  private static final long REVIEW_MILLIS = 1000;
  private static final int MAX_SCORE = 1000;

  private final Settings settings;
  private final Path file;
  private final Logger log;
  private final BooleanSupplier isReplica;

  /** What the process began with, once that has been replaced. */
  private @Nullable Integer original;

  private @Nullable Integer written;
  private boolean failing;

  OomScore(Settings settings, Path file, Logger log, BooleanSupplier isReplica) {
    this.settings = settings;
    this.file = file;
    this.log = log;
    this.isReplica = isReplica;
    settings.onChange(OOM_SCORE_ADJ, this::review);
    settings.onChange(OOM_SCORE_ADJ_VALUES, this::review);
  }

  void follow(Scheduler scheduler) {
    review();
    scheduler.schedule(REVIEW_MILLIS, () -> follow(scheduler));
  }

  void review() {
    OomScoring scoring = settings.get(OOM_SCORE_ADJ);
    if (scoring == OomScoring.NO && original == null) {
      return;
    }
    try {
      if (original == null) {
        original = Integer.valueOf(Files.readString(file).strip());
      }
      int value = settings.get(OOM_SCORE_ADJ_VALUES).get(isReplica.getAsBoolean() ? 1 : 0);
      int sum =
          switch (scoring) {
            case NO -> original;
            case YES, RELATIVE -> original + value;
            case ABSOLUTE -> value;
          };
      int score = Math.clamp(sum, -MAX_SCORE, MAX_SCORE);
      if (written == null || written != score) {
        Files.writeString(file, score + "\n");
        written = score;
      }
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        log.warn("Cannot apply oom-score-adj: {}", e.toString());
      }
      failing = true;
    }
  }
}
