package io.baton.node.keystats;

import io.baton.node.keystats.HeavyHitters.Hitter;
import io.baton.store.Key;
import java.util.List;
import java.util.random.RandomGenerator;

/** What was used most in the last whole second, from a sample of the commands. */
public final class HotKeys {
  private static final long WINDOW_MILLIS = 1000;
  private static final int LISTED = 16;

  /** Above this rate, commands are passed over, so the cost is the same at any load. */
  private static final int SAMPLES_PER_SECOND = 4000;

  /** The measured rate lags behind a burst, so sampling also thins out by itself. */
  private static final int MAX_SAMPLES_AT_ONE_STRIDE = 400;

  private final RandomGenerator random;
  private final byte[] slotName = new byte[Short.BYTES];
  private Window filling = new Window();
  private Window last = new Window();
  private long lastMillis = WINDOW_MILLIS;
  private long beganMillis;
  private int samplesSinceTick;
  private int stride = 1;
  private int untilSample = 1;
  private int weight = 1;

  private static final class Window {
    private final HeavyHitters reads = new HeavyHitters();
    private final HeavyHitters writes = new HeavyHitters();
    private final HeavyHitters slots = new HeavyHitters();
    private long commands;
  }

  HotKeys(RandomGenerator random) {
    this.random = random;
  }

  public List<Hitter> reads() {
    return last.reads.top(LISTED);
  }

  public List<Hitter> writes() {
    return last.writes.top(LISTED);
  }

  /** Each name is a slot's number, in two bytes. */
  public List<Hitter> slots() {
    return last.slots.top(LISTED);
  }

  public long commandsPerSecond() {
    return perSecond(last.commands);
  }

  public long perSecond(long weight) {
    return weight * 1000 / lastMillis;
  }

  /** Counts a command with keys, and says whether it is to be sampled. */
  boolean isDue() {
    return --untilSample == 0;
  }

  void addKey(int database, Key key, boolean writes) {
    (writes ? filling.writes : filling.reads)
        .add(database, key.array(), key.offset(), key.length(), weight);
  }

  /** Ends a sample. Gaps are random, so that no rhythm in a pipeline can hide a key. */
  void addCommand(int slot) {
    slotName[0] = (byte) (slot >>> Byte.SIZE);
    slotName[1] = (byte) slot;
    filling.slots.add(0, slotName, 0, slotName.length, weight);
    filling.commands += weight;
    if (++samplesSinceTick % MAX_SAMPLES_AT_ONE_STRIDE == 0) {
      stride *= 2;
    }
    weight = stride;
    untilSample = stride == 1 ? 1 : random.nextInt(1, 2 * stride);
  }

  void tick(long nowMillis, double commandsPerSecond) {
    stride = Math.max(1 + (int) (commandsPerSecond / SAMPLES_PER_SECOND), stride / 2);
    samplesSinceTick = 0;
    if (nowMillis - beganMillis >= WINDOW_MILLIS) {
      Window spare = last;
      last = filling;
      lastMillis = nowMillis - beganMillis;
      beganMillis = nowMillis;
      filling = spare;
      filling.reads.clear();
      filling.writes.clear();
      filling.slots.clear();
      filling.commands = 0;
    }
  }
}
