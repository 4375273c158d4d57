package io.baton.node.script;

import org.jspecify.annotations.Nullable;

/** A cached script. */
public final class Script {
  private static final int OVERHEAD_BYTES = 400;

  private final String source;
  private final String sha;
  private final Traits traits;

  /** Whether SCRIPT LOAD brought it, so that it is never evicted. */
  boolean pinned;

  /** Whether only EVAL brought it, and it has not been used since FLUSHALL. */
  boolean withheld;

  /** Its place in the order in which scripts are passed on. */
  long serial;

  /** How many scripts had been added when it got that place. */
  long additions;

  /** Null until it first runs here. */
  @Nullable Program program;

  long compiledBytes;

  Script(String source) {
    this.source = source;
    this.traits = Traits.of(source);
    this.sha = LuaText.sha1(source);
  }

  public String source() {
    return source;
  }

  public String sha() {
    return sha;
  }

  public long serial() {
    return serial;
  }

  public Traits traits() {
    return traits;
  }

  long bytes() {
    return OVERHEAD_BYTES + (long) source.length();
  }
}
