package io.baton.transfer;

import static java.util.Objects.requireNonNull;

import io.baton.net.Access;
import io.baton.net.PrivateFiles;
import io.baton.remote.blocking.RespClient;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Saves a snapshot of every shard into a directory, while the shards serve. */
public final class BackupWriter {
  private static final String MOVING =
      "slots are moving, or a primary changed; back up again later";

  private final Path directory;
  private final LongAdder saved = new LongAdder();

  private BackupWriter(Path directory) {
    this.directory = directory;
  }

  /** The directory must be new or empty. {@code node} is any node of the source. */
  public static void save(Endpoint node, Access access, Path directory, PrintWriter out)
      throws IOException, InterruptedException {
    new BackupWriter(directory).run(Deployment.of(node, access), out);
  }

  private void run(Deployment source, PrintWriter out) throws IOException, InterruptedException {
    List<Long> epochs = epochs(source);
    try (Stream<Path> files = Files.list(PrivateFiles.createDirectories(directory))) {
      if (files.findAny().isPresent()) {
        throw new IOException(directory + " is not empty");
      }
    }
    Backup backup;
    try (var _ = new StatusLine(out, () -> "Saving: " + Wording.count(saved.sum(), "key"))) {
      backup = Backup.of(saveAll(source));
    }
    if (!epochs(source).equals(epochs)) {
      throw new IOException(MOVING);
    }
    backup.write(directory);
    out.printf(
        "Saved %s of %s in %s.%n",
        Wording.count(backup.keys(), "key"),
        Wording.count(backup.shards().size(), "shard"),
        directory);
  }

  private List<Backup.Part> saveAll(Deployment source) throws IOException, InterruptedException {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Backup.Part>> saves = new ArrayList<>();
      for (SlotMap.Route shard : source.shards()) {
        String file = "shard-" + (saves.size() + 1) + ".rdb";
        saves.add(threads.submit(() -> save(shard, source.access(), file)));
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
  private Backup.Part save(SlotMap.Route shard, Access access, String file) throws IOException {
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
  private static List<Long> epochs(Deployment source) throws IOException {
    List<Long> epochs = new ArrayList<>();
    for (SlotMap.Route shard : source.clustered() ? source.shards() : List.<SlotMap.Route>of()) {
      try (RespClient client = source.connect(shard.primary())) {
        NodeView self = client.topology().myself();
        if (!self.servesExactly(shard.slots())) {
          throw new IOException(MOVING);
        }
        epochs.add(self.configEpoch());
      }
    }
    return epochs;
  }
}
