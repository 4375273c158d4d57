package io.baton.runtime;

/**
 * A named step in a program's work, at which a simulation can wait or inject a fault. Each module
 * declares its own, usually as an enum.
 */
public interface FaultPoint {}
