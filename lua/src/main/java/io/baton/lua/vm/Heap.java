package io.baton.lua.vm;

import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/**
 * The accounts of one machine: its memory, and the fuel that is left in this turn.
 *
 * <p>The JVM collects the garbage, so frees are never seen. Allocations are counted instead, and
 * when they could have passed the limit the machine stops after the current instruction and
 * measures what is still reachable. An instruction that would overdraw by more than an eighth of
 * the limit is measured before it allocates.
 */
public final class Heap {
  private static final int BYTES_PER_FUEL = 32;

  /** The host is asked for room whenever this much has been allocated. */
  private static final long ASK_EVERY_BYTES = 1 << 20;

  /** A machine may keep this much whatever the host says, so that small scripts always run. */
  private static final long GRANTED_BYTES = 4 << 20;

  /** What the machine may still do before it pauses, in instructions or their worth of work. */
  long fuel;

  private final LongSupplier reachableBytes;
  private LongPredicate hasRoom = _ -> true;
  private long limit;
  private long used;
  private long measureAt;
  private long unaskedBytes;

  /** What has been allocated beyond this may be held by Java code, where no census finds it. */
  private long usedBeforeStep;

  private int serials;
  private int censuses;

  Heap(long limit, LongSupplier reachableBytes) {
    this.reachableBytes = reachableBytes;
    limit(limit);
  }

  /** Changes the number of bytes that may be reachable. */
  public void limit(long bytes) {
    limit = bytes;
    measureAt = bytes;
  }

  /** Lets the host refuse so many more bytes, even within the limit. */
  public void askForRoom(LongPredicate host) {
    hasRoom = host;
  }

  /** The bytes that were reachable when last measured, and those allocated since. */
  public long used() {
    return used;
  }

  /** Accounts for memory that is about to be allocated. */
  public void charge(long bytes) {
    unaskedBytes += bytes;
    if (unaskedBytes >= ASK_EVERY_BYTES || used + bytes > measureAt + slack()) {
      review(bytes);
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

  /** Refuses a short-lived copy, which the limit leaves out, if the host has no room for it. */
  public void checkRoomForCopy(long bytes) {
    if (bytes > GRANTED_BYTES && !hasRoom.test(bytes)) {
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

  /** Says that a builtin or the host takes over, and may hold what it allocates. */
  void beginJavaStep() {
    usedBeforeStep = used;
  }

  /** Says that instructions run, each of which stores what it allocates. */
  void beginLuaStep() {
    usedBeforeStep = Long.MAX_VALUE;
  }

  boolean needsMeasuring() {
    return used > measureAt;
  }

  Census newCensus(boolean tidies) {
    return new Census(++censuses, tidies);
  }

  void measured(long reachable) {
    used = reachable;
    usedBeforeStep = reachable;
    fuel = -1;
    if (reachable > limit) {
      measureAt = limit;
      throw LuaError.outOfMemory();
    }
    measureAt = Math.max(limit, reachable + slack());
  }

  private void review(long bytes) {
    long asked = unaskedBytes;
    unaskedBytes = 0;
    checkFits(bytes);
    if (used + bytes > measureAt + slack()) {
      forgetGarbage();
      checkFits(used + bytes);
    }
    if (used + bytes > GRANTED_BYTES && !hasRoom.test(asked)) {
      forgetGarbage();
      if (used + bytes > GRANTED_BYTES) {
        throw LuaError.outOfMemory();
      }
    }
  }

  /** Measures in the middle of a step. */
  private void forgetGarbage() {
    long held = Math.max(used - usedBeforeStep, 0);
    used = Math.min(used, reachableBytes.getAsLong() + held);
    if (usedBeforeStep != Long.MAX_VALUE) {
      usedBeforeStep = used - held;
    }
  }

  /** Without it, a script that lives close to the limit would be measured constantly. */
  private long slack() {
    return limit / 8;
  }
}
