package io.baton.protocol.resp;

/** Bytes that break a protocol, so that nothing after them on the same link can be trusted. */
public final class ProtocolException extends Exception {
  public ProtocolException(String message) {
    super(message);
  }
}
