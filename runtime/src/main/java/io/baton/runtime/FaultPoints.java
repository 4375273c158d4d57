package io.baton.runtime;

/** Hears of each {@link FaultPoint} that a program reaches. Only a simulation listens. */
public interface FaultPoints {
  FaultPoints IGNORED = new FaultPoints() {};

  /**
   * In a simulation the process may be crashed or paused inside this call. The call still returns,
   * but nothing that a crashed process then sends or writes has any effect.
   */
  default void reached(FaultPoint point) {}
}
