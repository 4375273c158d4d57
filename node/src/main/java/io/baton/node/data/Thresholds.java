package io.baton.node.data;

import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.store.Store;
import io.baton.store.Threshold;

/** Keeps the store's thresholds equal to their directives. */
final class Thresholds {
  private final Settings settings;
  private final Store store;

  Thresholds(Settings settings, Store store) {
    this.settings = settings;
    this.store = store;
  }

  void follow() {
    follow(Directives.HASH_MAX_LISTPACK_ENTRIES, Threshold.HASH_ENTRIES);
    follow(Directives.HASH_MAX_LISTPACK_VALUE, Threshold.HASH_VALUE_BYTES);
    follow(Directives.LIST_MAX_LISTPACK_SIZE, Threshold.LIST_SIZE);
    follow(Directives.ZSET_MAX_LISTPACK_ENTRIES, Threshold.SORTED_SET_ENTRIES);
    follow(Directives.ZSET_MAX_LISTPACK_VALUE, Threshold.SORTED_SET_VALUE_BYTES);
    follow(Directives.SET_MAX_INTSET_ENTRIES, Threshold.SET_INTEGERS);
    follow(Directives.SET_MAX_LISTPACK_ENTRIES, Threshold.SET_ENTRIES);
    follow(Directives.SET_MAX_LISTPACK_VALUE, Threshold.SET_VALUE_BYTES);
    follow(Directives.STREAM_NODE_MAX_ENTRIES, Threshold.STREAM_NODE_ENTRIES);
    follow(Directives.STREAM_NODE_MAX_BYTES, Threshold.STREAM_NODE_BYTES);
    follow(Directives.STREAM_IDMP_DURATION, Threshold.STREAM_IDEMPOTENCE_SECONDS);
    follow(Directives.STREAM_IDMP_MAXSIZE, Threshold.STREAM_IDS_PER_PRODUCER);
  }

  private void follow(Directive<? extends Number> directive, Threshold threshold) {
    Runnable apply = () -> store.setThreshold(threshold, settings.get(directive).longValue());
    apply.run();
    settings.onChange(directive, apply);
  }
}
