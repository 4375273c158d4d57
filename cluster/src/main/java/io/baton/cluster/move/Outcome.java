package io.baton.cluster.move;

/**
 * How a job ended.
 *
 * @param reason empty after a success
 */
public record Outcome(Kind kind, String reason) {
  public static final Outcome SUCCESS = new Outcome(Kind.SUCCESS, "");

  /** Unless it is a success, every key is on the source. */
  public enum Kind {
    SUCCESS,
    FAILED,
    CANCELLED
  }

  public static Outcome failure(String reason) {
    return new Outcome(Kind.FAILED, reason);
  }
}
