package io.baton.remote;

/** The memory for replies that arrive in pieces, which a {@link Connection} has to put together. */
public interface ReplyMemory {
  ReplyMemory UNLIMITED =
      new ReplyMemory() {
        @Override
        public boolean grow(long heldBytes, long moreBytes) {
          return true;
        }

        @Override
        public void release(long heldBytes) {}
      };

  /**
   * Says whether a reply may grow. One that may not is passed over, and an error takes its place.
   */
  boolean grow(long heldBytes, long moreBytes);

  void release(long heldBytes);
}
