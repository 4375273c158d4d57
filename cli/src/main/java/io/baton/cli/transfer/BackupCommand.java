package io.baton.cli.transfer;

import static java.util.Objects.requireNonNull;

import io.baton.cli.access.AccessOptions;
import io.baton.net.Access;
import io.baton.net.PrivateFiles;
import io.baton.net.RespClient;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code baton backup}. */
@Command(
    name = "backup",
    description = {
      "Save a whole cluster, or a standalone server, into a directory here.",
      "",
      "Every primary sends a snapshot while it serves. Slots must not move meanwhile.",
      ""
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class BackupCommand implements Callable<Integer> {
  private static final String MOVING =
      "slots are moving, or a primary changed; back up again later";

  /** The place of the config epoch in a line of CLUSTER NODES. The slots follow two fields on. */
  private static final int EPOCH_FIELD = 6;

  @Spec CommandSpec spec;

  @Parameters(index = "0", paramLabel = "NODE", description = "HOST:PORT of any node.")
  Endpoint node;

  @Parameters(index = "1", paramLabel = "DIR", description = "A new or empty directory.")
  Path directory;

  @Mixin AccessOptions access;

  private final LongAdder saved = new LongAdder();

  @Override
  public Integer call() throws IOException, InterruptedException {
    PrintWriter out = spec.commandLine().getOut();
    Layout layout = Layout.of(node, access.read());
    List<String> epochs = epochs(layout);
    try (Stream<Path> files = Files.list(PrivateFiles.createDirectories(directory))) {
      if (files.findAny().isPresent()) {
        throw new IOException(directory + " is not empty");
      }
    }
    Backup backup;
    try (var _ = new StatusLine(out, () -> "Saving: " + Names.count(saved.sum(), "key"))) {
      backup = Backup.of(saveAll(layout));
    }
    if (!epochs(layout).equals(epochs)) {
      throw new IOException(MOVING);
    }
    backup.write(directory);
    out.printf(
        "Saved %s of %s in %s.%n",
        Names.count(backup.keys(), "key"), Names.count(backup.shards().size(), "shard"), directory);
    return 0;
  }

  private List<Backup.Part> saveAll(Layout layout) throws IOException, InterruptedException {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Backup.Part>> saves = new ArrayList<>();
      for (Layout.Shard shard : layout.shards()) {
        String file = "shard-" + (saves.size() + 1) + ".rdb";
        saves.add(threads.submit(() -> save(shard, layout.access(), file)));
      }
      List<Backup.Part> parts = new ArrayList<>();
      for (Future<Backup.Part> save : saves) {
        try {
          parts.add(save.get());
        } catch (ExecutionException e) {
          threads.shutdownNow();
          throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
        }
      }
      return parts;
    }
  }

  /** The snapshot is checked as it arrives. */
  private Backup.Part save(Layout.Shard shard, Access access, String file) throws IOException {
    LongAdder keys = new LongAdder();
    SnapshotScanner.Visitor counter =
        (_, _) -> {
          keys.increment();
          saved.increment();
        };
    try (var link = new SourceLink(shard.primary(), access, "?", 0);
        var scanner = new SnapshotScanner(counter);
        FileChannel output = PrivateFiles.create(directory.resolve(file))) {
      link.open(/* snapshotOnly= */ true);
      link.readSnapshot(scanner.newReader(), Channels.newOutputStream(output));
      output.force(true);
    }
    return new Backup.Part(file, shard.slots().format(","), keys.sum());
  }

  /**
   * Each primary's epoch, which a move to it raises. A slot that moved between two snapshots could
   * be in neither.
   */
  private static List<String> epochs(Layout layout) throws IOException {
    List<String> epochs = new ArrayList<>();
    for (Layout.Shard shard : layout.clustered() ? layout.shards() : List.<Layout.Shard>of()) {
      try (RespClient client = layout.connect(shard.primary())) {
        Stream<String> lines = client.require("CLUSTER", "NODES").asText().lines();
        String line = lines.filter(text -> text.contains(" myself,")).findAny().orElse("");
        List<String> fields = List.of(line.split(" ", -1));
        String slots = fields.stream().skip(EPOCH_FIELD + 2).collect(Collectors.joining(","));
        if (slots.isEmpty() || slots.contains("[") || !SlotSet.parse(slots).equals(shard.slots())) {
          throw new IOException(MOVING);
        }
        epochs.add(fields.get(EPOCH_FIELD));
      }
    }
    return epochs;
  }
}
