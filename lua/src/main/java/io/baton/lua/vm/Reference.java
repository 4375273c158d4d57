package io.baton.lua.vm;

import java.util.HexFormat;

/**
 * A value with an identity. A serial number stands for its address, so that runs are repeatable.
 */
public abstract class Reference extends Value {
  private final int serial;

  /** The last census that counted this value. */
  int countedIn;

  Reference(Heap heap, long bytes) {
    heap.charge(bytes);
    serial = heap.nextSerial();
  }

  /** Reports this value's own size, and the values that it keeps alive. */
  abstract void trace(Census census);

  @Override
  public final String text() {
    return type() + ": 0x" + HexFormat.of().toHexDigits(serial, 12);
  }

  @Override
  final int home(int nodes) {
    return Integer.remainderUnsigned(serial, (nodes - 1) | 1);
  }
}
