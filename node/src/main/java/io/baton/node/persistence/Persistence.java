package io.baton.node.persistence;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.snapshot.DroppedKeys;
import io.baton.node.snapshot.Saver;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The data file and the append-only file together, for those who need not know which is on. */
public record Persistence(Saver saver, AppendOnlyFile appendOnlyFile, DroppedKeys droppedKeys) {
  /** Why the disk keeps the node from taking writes, or null if it does not. */
  public @Nullable String writeRefusal() {
    if (saver.stopsWrites()) {
      return "The last save failed, so writes are refused until one succeeds"
          + " (stop-writes-on-bgsave-error). The log has the cause.";
    }
    String failure = appendOnlyFile.failure();
    return failure == null ? null : "Errors writing to the AOF file: " + failure;
  }

  /** Runs an action once a restart would find the data as it is now: at once, if it never would. */
  public void whenPersisted(Runnable action, Consumer<String> onFailed) {
    if (appendOnlyFile.isEnabled()) {
      appendOnlyFile.whenSynced(action);
    } else if (saver.hasSavePoints()) {
      saver.save(action, onFailed);
    } else {
      action.run();
    }
  }

  /** Says that a full sync has replaced the data, which a restart must not bring back. */
  public void dataReplaced() {
    appendOnlyFile.dataReplaced();
    if (saver.followsReplacedData() && !appendOnlyFile.isEnabled()) {
      saver.dataReplaced(() -> {}, _ -> {});
    }
  }
}
