package io.baton.node.data;

import static io.baton.node.config.Directives.ACTIVEDEFRAG;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_IGNORE_BYTES;
import static io.baton.node.config.Directives.ACTIVE_DEFRAG_THRESHOLD_LOWER;

import io.baton.node.Node;
import io.baton.node.config.Settings;
import io.baton.node.replication.PrimaryLink;
import io.baton.store.Defragmenter;
import io.baton.store.Store;

/** Decides when memory is worth defragmenting, and gives that about a tenth of the time. */
public final class Defragmentation {
  private static final long REST_MILLIS = 2;

  private final Node node;
  private final Store store;
  private final Defragmenter defragmenter;
  private boolean busy;

  public Defragmentation(Node node) {
    this.node = node;
    this.store = node.dataset().store();
    this.defragmenter = new Defragmenter(store);
  }

  public boolean isRunning() {
    return defragmenter.isPassing();
  }

  public void tick() {
    Settings settings = node.settings();
    if (settings.get(ACTIVEDEFRAG)) {
      long share = store.usedBytes() / 100 * settings.get(ACTIVE_DEFRAG_THRESHOLD_LOWER);
      defragmenter.startAbove(Math.max(share, settings.get(ACTIVE_DEFRAG_IGNORE_BYTES)));
    }
    if (!busy) {
      step();
    }
  }

  private void step() {
    busy =
        defragmenter.isPassing()
            && !isReceivingValues()
            && defragmenter.step(
                node.dataset().databases().stream().map(Database::keyspace).toList());
    if (busy) {
      node.environment().scheduler().schedule(REST_MILLIS, this::step);
    }
  }

  /** A value that arrives in pieces stays open between them. */
  private boolean isReceivingValues() {
    PrimaryLink primary = node.replication().primary();
    return (primary != null && primary.isReceivingSnapshot())
        || (node.isClustered() && node.moves().hasOpenJob());
  }
}
