package io.baton.cluster.wire;

/** A link carried something that is not a bus packet, so nothing after it can be trusted. */
public final class MalformedPacketException extends Exception {
  public MalformedPacketException(String problem) {
    super(problem);
  }
}
