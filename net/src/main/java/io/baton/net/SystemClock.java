package io.baton.net;

import io.baton.runtime.Clock;

/** The machine's clocks. */
public final class SystemClock implements Clock {
  private final int speed;

  public SystemClock() {
    this(1);
  }

  /** Time spans look so many times longer, as on a {@linkplain EventLoop#speedUp fast loop}. */
  public SystemClock(int speed) {
    this.speed = speed;
  }

  @Override
  public long wallMillis() {
    return System.currentTimeMillis();
  }

  @Override
  public long nanos() {
    return System.nanoTime() * speed;
  }
}
