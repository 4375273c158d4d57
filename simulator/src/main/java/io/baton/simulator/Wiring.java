package io.baton.simulator;

/**
 * The qualities of every connection.
 *
 * @param latencyMicros a packet takes between this and twice this
 * @param windowBytes what a sender may have under way or unread before its writes stay unsent
 */
public record Wiring(int latencyMicros, int megabytesPerSecond, int windowBytes) {
  public static final Wiring LAN = new Wiring(150, 100, 64 * 1024);
}
