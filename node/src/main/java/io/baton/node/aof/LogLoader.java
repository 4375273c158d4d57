package io.baton.node.aof;

import static io.baton.node.config.Directives.AOF_LOAD_TRUNCATED;
import static io.baton.node.config.Directives.APPENDFILENAME;
import static io.baton.node.config.Directives.DIR;
import static java.util.Objects.requireNonNull;

import io.baton.node.aof.DataFileCheck.Dated;
import io.baton.node.aof.Manifest.Kind;
import io.baton.node.aof.Manifest.Part;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.PeerSlotRecords;
import io.baton.node.call.Replayer;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.snapshot.FileFeed;
import io.baton.node.snapshot.ShardState;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.snapshot.SnapshotTime;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stream.Position;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import io.baton.store.shared.Splices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads the append-only file at start-up, or the data file if there is none yet. */
public final class LogLoader {
  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final CommandTable<Command> commands;
  private final Snapshots snapshots;
  private final ShardState shard;
  private final AppendOnlyFile appendOnlyFile;
  private final LogFiles files;
  private final Worker worker;
  private final Consumer<@Nullable Position> onLoaded;
  private final Deque<Part> parts = new ArrayDeque<>();
  private @Nullable Position position;
  private boolean hasData;
  private long baseBytes;
  private long loadedBytes;
  private long loggedMillis;

  /** The parts whose notes do not tell when they were last written. */
  private final List<Path> undated = new ArrayList<>();

  private final List<Path> bases = new ArrayList<>();

  /** Set by the worker, and read only once it has reported. */
  private long savedMillis;

  private @Nullable Increment last;

  /** Calls back once the data is in the node, with its place in the stream, or fails the host. */
  public LogLoader(
      Settings settings,
      Environment environment,
      Dataset dataset,
      CommandTable<Command> commands,
      Snapshots snapshots,
      ShardState shard,
      AppendOnlyFile appendOnlyFile,
      Consumer<@Nullable Position> onLoaded) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.commands = commands;
    this.snapshots = snapshots;
    this.shard = shard;
    this.appendOnlyFile = appendOnlyFile;
    this.files = appendOnlyFile.files();
    this.worker = appendOnlyFile.worker();
    this.onLoaded = onLoaded;
  }

  public void start() {
    submit(this::readManifest, this::manifestRead);
  }

  private void readManifest() throws IOException {
    parts.addAll(files.readManifest().inOrder());
    if (parts.isEmpty()) {
      files.requireNoOrphans();
    }
  }

  private void manifestRead() {
    if (!parts.isEmpty()) {
      loadNextPart();
      return;
    }
    // Before version 7, Redis kept everything in one file.
    Path single = settings.get(DIR).resolve(settings.get(APPENDFILENAME));
    Runnable loaded =
        () -> {
          environment.log().info("Loaded {}, which {} will replace", single, files.manifestFile());
          onLoaded.accept(position);
        };
    new PartReader(single, /* mayBeTorn= */ true, () -> checkDataFile(single, loaded))
        .start(() -> snapshots.loadDataFile(worker, onLoaded));
  }

  private void loadNextPart() {
    Part part = parts.poll();
    if (part == null) {
      checkDataFile(files.manifestFile(), this::resume);
      return;
    }
    Path file = files.fileOf(part);
    Runnable next =
        () -> {
          baseBytes = part.kind() == Kind.BASE ? loadedBytes : baseBytes;
          loadNextPart();
        };
    new PartReader(file, parts.isEmpty() && part.kind() == Kind.INCREMENT, next)
        .start(() -> fail(file + ": the manifest lists it, but it does not exist"));
  }

  private void checkDataFile(Path log, Runnable next) {
    Path dataFile = settings.dataFile();
    submit(
        () -> readTimes(dataFile),
        () -> {
          if (savedMillis > loggedMillis) {
            new DataFileCheck(
                    environment,
                    dataset,
                    then -> snapshots.loadDataFile(worker, _ -> then.run()),
                    new Dated(log, loggedMillis),
                    new Dated(dataFile, savedMillis),
                    () -> {
                      // What the check passes over is now as the data file has it.
                      appendOnlyFile.requestRewrite();
                      next.run();
                    })
                .start();
          } else {
            next.run();
          }
        });
  }

  private void readTimes(Path dataFile) throws IOException {
    Disk disk = environment.disk();
    savedMillis = SnapshotTime.of(disk, dataFile);
    for (Path file : bases) {
      loggedMillis = Math.max(loggedMillis, SnapshotTime.of(disk, file));
    }
    for (Path file : undated) {
      loggedMillis = Math.max(loggedMillis, disk.modifiedMillis(file));
    }
  }

  private void resume() {
    worker.submit(() -> last = files.resume(), this::resumed, this::cannotResume);
  }

  private void resumed() {
    appendOnlyFile.continueIn(requireNonNull(last), baseBytes, loadedBytes);
    onLoaded.accept(position);
  }

  /** The data is whole, so a disk that takes no writes need not keep it from being read. */
  private void cannotResume(IOException cause) {
    if (cause instanceof Disk.InUseException) {
      fail("the append-only file: " + cause.getMessage());
      return;
    }
    appendOnlyFile.cannotContinue(String.valueOf(cause.getMessage()));
    onLoaded.accept(position);
  }

  private void submit(Worker.Work work, Runnable next) {
    worker.submit(work, next, e -> fail("the append-only file: " + e.getMessage()));
  }

  private void fail(String cause) {
    environment.host().failed("cannot load " + cause);
  }

  /** Applies one file. */
  private final class PartReader implements FileFeed.Reader, LogParser.Contents {
    private final Path file;
    private final boolean mayBeTorn;
    private final Runnable next;
    private final LogParser parser = new LogParser(this, dataset);
    private final Replayer replayer;
    private @Nullable SnapshotLoad load;

    PartReader(Path file, boolean mayBeTorn, Runnable next) {
      this.file = file;
      this.mayBeTorn = mayBeTorn;
      this.next = next;

      replayer = new Replayer(commands, dataset, dataset.databasesForReplay(), this::control);
    }

    void start(Runnable ifMissing) {
      new FileFeed(environment, worker, file, this).start(ifMissing);
    }

    @Override
    public void read(byte[] chunk, int length) throws ProtocolException, RdbException {
      parser.feed(chunk, length);
    }

    @Override
    public RdbReader snapshot() throws ProtocolException {
      if (hasData) {
        throw new ProtocolException("a snapshot in a part that is not the first, at byte 0");
      }
      load = snapshots.beginLoad();
      return load.reader();
    }

    @Override
    public void snapshotEnded() {
      hasData = true;
      bases.add(file);
      requireNonNull(load).install();
      position = load.position();
    }

    @Override
    public void commands(byte[] bytes, int from, int to, Splices splices, long fileOffset)
        throws ProtocolException {
      hasData = true;
      try {
        replayer.applyWhole(bytes, from, to, splices);
      } catch (ProtocolException e) {
        long appliedBytes = replayer.applied() - from + splices.bytesIn(from, replayer.applied());
        throw new ProtocolException(e.getMessage() + " at byte " + (fileOffset + appliedBytes));
      }
    }

    @Override
    public void ended() throws ProtocolException {
      long tornBytes = parser.end();
      position = parser.positionFrom(position);
      loadedBytes += parser.wholeBytes();
      loggedMillis = Math.max(loggedMillis, parser.checksums().notedMillis());
      if (parser.checksums().endsUnchecked()) {
        undated.add(file);
      }
      if (tornBytes == 0) {
        next.run();
      } else if (mayBeTorn && settings.get(AOF_LOAD_TRUNCATED)) {
        cut(tornBytes);
      } else {
        throw new ProtocolException(
            "an unfinished write at byte "
                + parser.wholeBytes()
                + (mayBeTorn
                    ? "; aof-load-truncated yes would cut it off"
                    : ", before later parts"));
      }
    }

    private void control(Call call) throws ProtocolException {
      if (call.is(0, "SELECT") && call.count() == 2) {
        replayer.session().select(call.integer(1));
      } else if (call.is(0, "PING") && call.count() == 2) {
        shard.restoreRecord(call.value(1));
      } else if (MoveMarker.matches(call.request())) {
        appendOnlyFile.slotsMoved();
      } else if (!call.is(0, "SCRIPT")
          && !call.text(0).startsWith("#")
          && !PeerSlotRecords.marksAnImport(call.request())) {
        throw new ProtocolException(
            "a command that this node cannot replay, " + call.text(0) + ",");
      }
    }

    private void cut(long tornBytes) {
      Path aside = Path.of(file + ".torn-" + environment.clock().wallMillis());
      long wholeBytes = parser.wholeBytes();
      environment
          .log()
          .warn(
              "{} ends in an unfinished write. Cutting its last {} bytes, from byte {}, and keeping"
                  + " them in {}",
              file,
              tornBytes,
              wholeBytes,
              aside);
      submit(() -> files.cutBeforeWriting(file, wholeBytes, aside), next);
    }
  }
}
