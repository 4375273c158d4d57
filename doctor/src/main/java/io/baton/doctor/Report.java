package io.baton.doctor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the doctor found.
 *
 * @param bus null for a standalone server
 * @param notes what could not be examined
 */
public record Report(
    int nodes, long keys, List<Finding> findings, @Nullable Bus bus, List<String> notes) {
  /** Bytes a second that the busiest node sends, without packet headers. */
  public record Bus(long heartbeatBytesPerSecond, long pubSubBytesPerSecond) {}

  public boolean isHealthy() {
    return findings.isEmpty();
  }
}
