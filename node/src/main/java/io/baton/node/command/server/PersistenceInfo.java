package io.baton.node.command.server;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.data.Dataset;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.snapshot.Saver;

/** INFO's section on loading, saving and the append-only file. */
public record PersistenceInfo(
    Dataset dataset, Saver saver, AppendOnlyFile file, Replication replication) {
  /** What a snapshot retains is what a fork would have copied on write. */
  void persistence(InfoText text) {
    PrimaryLink primary = replication.primary();
    text.add("loading", dataset.isLoading())
        .add(
            "async_loading",
            !dataset.isLoading() && primary != null && primary.isReceivingSnapshot())
        .add("current_cow_size", dataset.store().retainedBytes())
        .add("rdb_changes_since_last_save", saver.unsavedChanges())
        .add("rdb_bgsave_in_progress", saver.isSaving())
        .add("rdb_last_save_time", saver.lastSaveSeconds())
        .add("rdb_last_bgsave_status", saver.lastSaveFailed() ? "err" : "ok")
        .add("rdb_last_bgsave_time_sec", saver.lastCost().seconds())
        .add("rdb_current_bgsave_time_sec", saver.runningSeconds())
        .add("rdb_saves", saver.saves())
        .add("rdb_last_cow_size", saver.lastCost().retainedBytes())
        .add("rdb_last_load_keys_loaded", dataset.loadedKeys())
        .addZeros(
            "rdb_last_load_keys_expired", "module_fork_in_progress", "module_fork_last_cow_size");
    addAppendOnlyFile(text, file.figures());
  }

  private void addAppendOnlyFile(InfoText text, AppendOnlyFile.Figures figures) {
    text.add("aof_enabled", file.isEnabled())
        .add("aof_rewrite_in_progress", file.isRewriting())
        .add("aof_rewrite_scheduled", false)
        .add("aof_last_rewrite_time_sec", figures.lastCost().seconds())
        .add("aof_current_rewrite_time_sec", figures.rewritingSeconds())
        .add("aof_last_bgrewrite_status", figures.rewriteFailures() > 0 ? "err" : "ok")
        .add("aof_rewrites", figures.rewrites())
        .add("aof_rewrites_consecutive_failures", figures.rewriteFailures())
        .add("aof_last_write_status", file.failure() == null ? "ok" : "err")
        .add("aof_last_cow_size", figures.lastCost().retainedBytes());
    if (file.isEnabled()) {
      text.add("aof_current_size", figures.bytes())
          .add("aof_base_size", figures.baseBytes())
          .add("aof_pending_rewrite", false)
          .add("aof_buffer_length", figures.unwrittenBytes())
          .add("aof_pending_bio_fsync", figures.syncing())
          .add("aof_delayed_fsync", figures.lateSyncs());
    }
  }
}
