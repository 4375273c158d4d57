package io.baton.controller.model;

import io.baton.protocol.peer.InSyncSet;
import org.jspecify.annotations.Nullable;

/**
 * The group of standalone nodes that a controller manages instead of a cluster.
 *
 * @param epoch the highest that a primary was seen with. A node below it lacks that one's writes
 * @param inSync the text of its in-sync set, once it has been synchronous
 */
public record StandaloneGroup(String id, long epoch, @Nullable String inSync) {
  public StandaloneGroup(String id, long epoch) {
    this(id, epoch, null);
  }

  public InSyncSet inSyncSet() {
    return inSync == null ? InSyncSet.NONE : InSyncSet.parse(inSync).orElseThrow();
  }

  StandaloneGroup at(long newEpoch) {
    return new StandaloneGroup(id, newEpoch, inSync);
  }

  StandaloneGroup after(InSyncSet proposal) {
    return new StandaloneGroup(id, epoch, inSyncSet().after(proposal).toString());
  }
}
