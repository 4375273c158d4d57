package io.baton.store;

/** Says which slot a key belongs to. */
@FunctionalInterface
public interface SlotFunction {
  int slotOf(byte[] bytes, int offset, int length);
}
