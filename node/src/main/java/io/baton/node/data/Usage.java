package io.baton.node.data;

import static io.baton.node.config.Directives.LFU_DECAY_TIME;
import static io.baton.node.config.Directives.LFU_LOG_FACTOR;
import static io.baton.node.config.Directives.MAXMEMORY_POLICY;

import io.baton.node.config.Settings;
import io.baton.store.UsageRule;
import java.util.random.RandomGenerator;

/**
 * The meaning of a key's 24 bits of usage. They are the second of its last use or, under an LFU
 * policy, the minute of its last use (16 bits) and a counter (8 bits) that grows ever more slowly
 * with use and decays with time. Both clocks wrap around.
 */
public final class Usage implements UsageRule {
  public static final int MAX_FREQUENCY = 0xff;

  private static final int SECONDS_MASK = 0xff_ffff;
  private static final int MINUTES_MASK = 0xffff;

  /** A new key starts above zero, so that it has time to prove itself. */
  private static final int FIRST_FREQUENCY = 5;

  private final Settings settings;
  private final Expiry time;
  private final RandomGenerator random;
  private boolean countsUses;
  private boolean ignoring;

  Usage(Settings settings, Expiry time, RandomGenerator random) {
    this.settings = settings;
    this.time = time;
    this.random = random;
    Runnable followPolicy = () -> countsUses = settings.get(MAXMEMORY_POLICY).countsUses();
    followPolicy.run();
    settings.onChange(MAXMEMORY_POLICY, followPolicy);
  }

  public boolean countsUses() {
    return countsUses;
  }

  /** Says whether the running command comes from a client whose uses do not count. */
  public void setIgnoring(boolean ignoring) {
    this.ignoring = ignoring;
  }

  @Override
  public int created() {
    return countsUses ? withFrequency(FIRST_FREQUENCY) : idleFor(0);
  }

  @Override
  public int touched(int usage) {
    if (ignoring) {
      return usage;
    }
    if (!countsUses) {
      return idleFor(0);
    }
    int frequency = frequency(usage);
    double odds =
        (double) Math.max(frequency - FIRST_FREQUENCY, 0) * settings.get(LFU_LOG_FACTOR) + 1;
    boolean grows = frequency < MAX_FREQUENCY && random.nextDouble() * odds < 1;
    return withFrequency(grows ? frequency + 1 : frequency);
  }

  public int idleSeconds(int usage) {
    return (idleFor(0) - usage) & SECONDS_MASK;
  }

  public int frequency(int usage) {
    int idleMinutes = (minutes() - (usage >>> 8)) & MINUTES_MASK;
    int decayMinutes = settings.get(LFU_DECAY_TIME);
    return Math.max(
        0, (usage & MAX_FREQUENCY) - (decayMinutes == 0 ? 0 : idleMinutes / decayMinutes));
  }

  /** The bits of a key last used this long ago. */
  public int idleFor(long seconds) {
    return (int) (time.now() / 1000 - Math.min(seconds, SECONDS_MASK)) & SECONDS_MASK;
  }

  /** The bits of a key with this counter. */
  public int withFrequency(int frequency) {
    return (minutes() << 8) | frequency;
  }

  private int minutes() {
    return (int) (time.now() / 60_000) & MINUTES_MASK;
  }
}
