package io.baton.server.warmup;

/**
 * How much a rehearsal plays.
 *
 * @param roundTrips how often slots and the lead go there and back
 */
public record Programme(int roundTrips, int keys) {
  /** Loads every class on the way, upon which the JVM compiles what its cache says is hot. */
  public static final Programme SHORT =
      new Programme(Integer.getInteger("trips", 4), Integer.getInteger("keys", 2000));

  /** Makes that code hot. */
  public static final Programme TRAINING =
      new Programme(Integer.getInteger("ttrips", 40), Integer.getInteger("tkeys", 100_000));
}
