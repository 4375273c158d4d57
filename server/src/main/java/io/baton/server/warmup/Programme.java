package io.baton.server.warmup;

/**
 * How much a rehearsal plays.
 *
 * @param roundTrips how often slots and the lead go there and back
 */
public record Programme(int roundTrips, int keys) {
  /** Loads every class on the way, upon which the JVM compiles what its cache says is hot. */
  public static final Programme SHORT = new Programme(2, 2000);

  /** Makes that code hot. */
  public static final Programme TRAINING = new Programme(40, 100_000);
}
