package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pauses of a Baton process, from a log that its JVM writes. Other servers have none. */
final class Safepoints {
  /** In the working directory of a run, with the times of {@link System#nanoTime}. */
  private static final String FILE = "safepoints-%p.log";

  private static final Pattern LINE =
      Pattern.compile(
          "\\[(\\d+)ns] Safepoint \"(\\w+)\".* Reaching safepoint: (\\d+) ns.* Total: (\\d+) ns.*");

  private record Span(StallCause cause, long fromNanos, long toNanos) {}

  private final List<Span> spans = new ArrayList<>();

  Safepoints(List<String> lines) {
    for (String line : lines) {
      Matcher pause = LINE.matcher(line);
      if (pause.matches()) {
        long end = Long.parseLong(pause.group(1));
        long start = end - Long.parseLong(pause.group(4));
        long reached = start + Long.parseLong(pause.group(3));
        boolean collects = pause.group(2).contains("Collect");
        spans.add(new Span(StallCause.SAFEPOINT, start, reached));
        spans.add(new Span(collects ? StallCause.COLLECTION : StallCause.SAFEPOINT, reached, end));
      }
    }
  }

  /** The JVM option that has a process log into this directory. */
  static String option(Path dir) {
    return "-Xlog:safepoint:file=\"" + dir.resolve(FILE) + "\":timenanos:filecount=0";
  }

  /** Reads the log of a node whose directory is in the one that {@link #option} was given. */
  static Safepoints of(NodeProcess node) throws IOException {
    Path log = node.dir().resolveSibling(FILE.replace("%p", Long.toString(node.pid())));
    return new Safepoints(Files.exists(log) ? Files.readAllLines(log) : List.of());
  }

  long nanosWithin(StallCause cause, long fromNanos, long toNanos) {
    return spans.stream()
        .filter(span -> span.cause == cause)
        .mapToLong(span -> Math.min(toNanos, span.toNanos) - Math.max(fromNanos, span.fromNanos))
        .filter(overlap -> overlap > 0)
        .sum();
  }
}
