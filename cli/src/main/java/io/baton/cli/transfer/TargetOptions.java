package io.baton.cli.transfer;

import io.baton.cli.access.AccessOptions;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code baton import} and {@code baton restore} may do to their target. */
final class TargetOptions {
  @Option(
      names = "--merge",
      description = "Allow a target that has keys. Those of the same name are replaced.")
  boolean merge;

  @Option(names = "--verify", description = "Compare every key at the end.")
  boolean verify;

  @Mixin final AccessOptions access = new AccessOptions();

  Layout layoutOf(Endpoint target) throws IOException {
    Layout layout = Layout.of(target, access.read());
    if (!merge && !layout.databases().isEmpty()) {
      throw new IOException(target + " is not empty; flush it, or pass --merge");
    }
    return layout;
  }

  /** Checks all of some files, then copies them, and then verifies them if asked to. */
  void importFiles(List<FileImport> imports, Endpoint target, PrintWriter out) throws IOException {
    Layout layout = layoutOf(target);
    TargetContents existing = TargetContents.of(layout, merge);
    long keys = 0;
    long writes = 0;
    for (FileImport next : imports) {
      Inventory inventory = next.check(layout, out::println);
      keys += inventory.keys();
      writes += inventory.writes();
    }
    if (verify && writes > 0) {
      throw new IOException("--verify needs a snapshot or a live source, not logged writes");
    }
    LongAdder copied = new LongAdder();
    String total = " of " + Names.count(keys, "key");
    try (Primaries primaries = Primaries.forImporting(layout)) {
      try (var _ = new StatusLine(out, () -> "Copying: %,d%s".formatted(copied.sum(), total))) {
        for (FileImport next : imports) {
          next.copy(primaries, existing, copied);
        }
      }
      String logged = writes == 0 ? "" : " and " + Names.count(writes, "logged write");
      out.println("Copied " + Names.count(copied.sum(), "key") + logged + " to " + target + ".");
      if (verify) {
        Differences differences = new Differences();
        for (FileImport next : imports) {
          next.verify(primaries, differences);
        }
        differences.report(out);
      }
    }
  }
}
