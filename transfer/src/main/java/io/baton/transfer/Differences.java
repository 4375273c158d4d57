package io.baton.transfer;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** The outcome of a comparison. */
final class Differences {
  private static final int MAX_LISTED = 20;

  private final List<String> listed = new ArrayList<>();
  private long compared;
  private long different;
  private long unstable;
  private long copiedAgain;

  /** A key's value and its deadline. */
  record State(long fingerprint, long deadline) {
    boolean isMissing() {
      return fingerprint == Fingerprint.MISSING;
    }
  }

  void countCompared(int keys) {
    compared += keys;
  }

  /** Counts keys that changed whenever they were looked at. */
  void countUnstable(int keys) {
    unstable += keys;
  }

  void countCopiedAgain() {
    copiedAgain++;
  }

  void add(int database, byte[] key, State source, State target) {
    if (++different <= MAX_LISTED) {
      listed.add(
          "  %s in database %s %s"
              .formatted(Wording.quote(key), database, describe(source, target)));
    }
  }

  /** Prints the outcome, and throws if it is bad. */
  void report(PrintWriter out) throws IOException {
    if (copiedAgain > 0) {
      out.println("Copied " + Wording.count(copiedAgain, "key") + " again.");
    }
    listed.forEach(out::println);
    if (different > 0) {
      throw new IOException("source and target differ in " + Wording.count(different, "key"));
    }
    out.println("Compared " + Wording.count(compared - unstable, "key") + ": no difference.");
    if (unstable > 0) {
      out.println(Wording.count(unstable, "key") + " changed too often to be compared.");
    }
  }

  private static String describe(State source, State target) {
    if (source.isMissing() || target.isMissing()) {
      return source.isMissing() ? "is only in the target" : "is missing from the target";
    }
    return source.fingerprint == target.fingerprint ? "has another deadline" : "has another value";
  }
}
