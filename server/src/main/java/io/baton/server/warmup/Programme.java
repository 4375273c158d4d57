package io.baton.server.warmup;

/**
 * How much a rehearsal plays.
 *
 * @param roundTrips how often slots and the lead go there and back
 * @param syncedKeys how many keys there are in the first pass, which has the full sync
 * @param elements how many each type of collection has
 * @param requests how many a lone client sends one at a time
 */
public record Programme(int roundTrips, int syncedKeys, int keys, int elements, int requests) {
  /**
   * Loads every class on the way. The JVM compiles a method that its cache says is hot once that
   * has run 2,048 times, so the paths of a request and of a moved key run a little more often.
   */
  public static final Programme SHORT = new Programme(1, 256, 4000, 150, 2500);

  /** Makes that code hot, with as many keys in a slot as real moves meet. */
  public static final Programme TRAINING = new Programme(21, 200_000, 400_000, 12_000, 50_000);
}
