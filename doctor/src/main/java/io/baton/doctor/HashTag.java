package io.baton.doctor;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The hash tag that most keys in a slot have.
 *
 * @param text with its braces, quoted
 * @param ofQueue whether those keys are named as a job queue's are
 */
record HashTag(String text, boolean ofQueue) {
  private static final Pattern QUEUE_WORD =
      Pattern.compile(
          "(?i)(?<![a-z])(queues?|jobs?|tasks?|bull(mq)?|sidekiq|celery|kombu|rq|resque|asynq)(?![a-z])");

  static Optional<HashTag> commonestOf(List<KeyRef> keys) {
    Map<String, List<KeyRef>> byTag = new TreeMap<>();
    keys.forEach(
        key ->
            key.hashTag()
                .ifPresent(tag -> byTag.computeIfAbsent(tag, _ -> new ArrayList<>()).add(key)));
    return byTag.entrySet().stream()
        .max(Comparator.comparingInt(tag -> tag.getValue().size()))
        .map(
            tag ->
                new HashTag(
                    tag.getKey(),
                    2
                            * tag.getValue().stream()
                                .filter(key -> QUEUE_WORD.matcher(key.toString()).find())
                                .count()
                        > tag.getValue().size()));
  }

  /** What to do about a slot that has too much, with or without a tag. */
  static String advice(@Nullable HashTag tag) {
    return tag != null && tag.ofQueue
        ? "These look like the keys of one queue, which must share a slot. Remove finished jobs, or"
            + " split the work over several queues."
        : "A slot cannot be split. Unless all these keys are used together, use a tag with more"
            + " values, such as one for each user.";
  }
}
