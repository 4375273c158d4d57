package io.baton.simulator;

/** Something that a script waited for did not happen. */
public final class WaitedInVain extends AssertionError {
  public WaitedInVain(String what, long millis) {
    super("waited " + millis + " ms in vain until " + what);
  }
}
