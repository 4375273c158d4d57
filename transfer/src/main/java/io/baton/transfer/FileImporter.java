package io.baton.transfer;

import io.baton.protocol.SlotSet;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Loads data files, or a backup, into a running server or cluster. */
public final class FileImporter {
  private FileImporter() {}

  /** Takes an RDB or append-only file, a manifest, or the directory that holds one. */
  public static void importFile(Path file, ImportTarget target, PrintWriter out)
      throws IOException {
    run(List.of(new ShardFiles(DataFiles.at(file), SlotSet.ALL)), target, out);
  }

  /** Takes a directory that {@link BackupWriter} wrote. */
  public static void restore(Path directory, ImportTarget target, PrintWriter out)
      throws IOException {
    List<ShardFiles> imports =
        Backup.read(directory).shards().stream()
            .map(
                part ->
                    new ShardFiles(
                        new DataFiles(List.of(directory.resolve(part.file()))),
                        SlotSet.parse(part.slots())))
            .toList();
    run(imports, target, out);
  }

  /** Checks all of some files, then copies them, and then verifies them if asked to. */
  private static void run(List<ShardFiles> imports, ImportTarget target, PrintWriter out)
      throws IOException {
    Deployment deployment = target.inspect();
    TargetContents existing = TargetContents.of(deployment, target.merge());
    long keys = 0;
    long writes = 0;
    for (ShardFiles next : imports) {
      Inventory inventory = next.check(deployment, out::println);
      keys += inventory.keys();
      writes += inventory.writes();
    }
    if (target.verify() && writes > 0) {
      throw new IOException("--verify needs a snapshot or a live source, not logged writes");
    }
    LongAdder copied = new LongAdder();
    String total = " of " + Wording.count(keys, "key");
    try (PrimaryConnections primaries = PrimaryConnections.forImporting(deployment)) {
      try (var _ = new StatusLine(out, () -> "Copying: %,d%s".formatted(copied.sum(), total))) {
        for (ShardFiles next : imports) {
          next.copy(primaries, existing, copied);
        }
      }
      String logged = writes == 0 ? "" : " and " + Wording.count(writes, "logged write");
      out.println(
          "Copied " + Wording.count(copied.sum(), "key") + logged + " to " + target.node() + ".");
      if (target.verify()) {
        Differences differences = new Differences();
        for (ShardFiles next : imports) {
          next.verify(primaries, differences);
        }
        differences.report(out);
      }
    }
  }
}
