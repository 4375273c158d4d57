package io.baton.cluster;

/** A link carried something that is not a bus packet, so nothing after it can be trusted. */
final class MalformedPacketException extends Exception {
  MalformedPacketException(String problem) {
    super(problem);
  }
}
