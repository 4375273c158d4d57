package io.baton.lua.vm;

/**
 * The accounts of one machine: its memory, and the fuel that is left in this turn.
 *
 * <p>The JVM collects the garbage, so frees are never seen. Allocations are counted instead, and
 * when they could have passed the limit the machine stops after the current instruction and
 * measures what is still reachable. One instruction may overdraw by the limit at most.
 */
public final class Heap {
  private static final int BYTES_PER_FUEL = 32;

  /** What the machine may still do before it pauses, in instructions or their worth of work. */
  long fuel;

  private long limit;
  private long used;
  private long measureAt;
  private int serials;
  private int censuses;

  Heap(long limit) {
    limit(limit);
  }

  /** Changes the number of bytes that may be reachable. */
  public void limit(long bytes) {
    limit = bytes;
    measureAt = bytes;
  }

  /** The bytes that were reachable when last measured, and those allocated since. */
  public long used() {
    return used;
  }

  /** Accounts for memory that is about to be allocated. */
  public void charge(long bytes) {
    if (bytes > limit || used + bytes > measureAt + limit) {
      throw LuaError.outOfMemory();
    }
    used += bytes;
    fuel = used > measureAt ? -1 : fuel - bytes / BYTES_PER_FUEL;
  }

  /** Refuses a single thing that is larger than the limit. */
  public void checkFits(long bytes) {
    if (bytes > limit) {
      throw LuaError.outOfMemory();
    }
  }

  /** Accounts for work, in instructions. */
  public void spend(long work) {
    fuel -= work;
  }

  /** Whether a long-running builtin should {@linkplain Invocation#pause pause} now. */
  public boolean isOutOfFuel() {
    return fuel < 0;
  }

  public Str string(String text) {
    charge(Str.OVERHEAD_BYTES + (long) text.length());
    return new Str(text);
  }

  int nextSerial() {
    return ++serials;
  }

  boolean needsMeasuring() {
    return used > measureAt;
  }

  Census newCensus() {
    return new Census(++censuses);
  }

  void measured(long reachable) {
    used = reachable;
    fuel = -1;
    if (reachable > limit) {
      measureAt = limit;
      throw LuaError.outOfMemory();
    }
    // Without this slack, a script that lives close to the limit would be measured constantly.
    measureAt = Math.max(limit, reachable + limit / 8);
  }
}
