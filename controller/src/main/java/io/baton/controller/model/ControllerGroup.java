package io.baton.controller.model;

import io.baton.runtime.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The controller's members, as one of them sees them.
 *
 * @param established whether the group has ever held an election, as far as that member knows
 */
public record ControllerGroup(
    String id, boolean established, @Nullable Endpoint leader, List<Peer> members) {
  /** The address is that of its API. */
  public record Peer(String id, Endpoint address) {}
}
