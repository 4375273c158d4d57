package io.baton.verify.sim;

/** Something that a script waited for did not happen. */
public final class WaitedInVain extends AssertionError {
  WaitedInVain(String what, long millis) {
    super("waited " + millis + " ms in vain until " + what);
  }
}
