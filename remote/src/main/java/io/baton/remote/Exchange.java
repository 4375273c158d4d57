package io.baton.remote;

/** A request on a {@link Connection}, and the handling of its reply. */
public interface Exchange {
  /** One or more commands in RESP. It is called when they are about to be written. */
  byte[] request();

  /** Takes one reply, whose bytes are lent for the call, and says whether it was the last. */
  boolean replied(byte[] bytes, int offset, int length);

  /** The connection ended before the last reply. */
  void failed(ConnectionFailure failure);
}
