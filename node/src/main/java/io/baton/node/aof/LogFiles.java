package io.baton.node.aof;

import io.baton.node.aof.Manifest.Kind;
import io.baton.node.aof.Manifest.Part;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The append-only directory. Only one worker calls it. Whenever a crash comes, the manifest lists
 * files that hold the data as it was at some instant.
 *
 * <p>A rewrite first names the parts that it will make in a draft of the manifest. So what an
 * unfinished rewrite has left can be told from parts that someone else put there, which are never
 * deleted or overwritten.
 */
final class LogFiles {
  private final Disk disk;
  private final Path directory;
  private final String stem;
  private @Nullable TornTail tornTail;

  private record TornTail(Path file, long from, Path aside) {}

  /** The parts of a rewrite. The base is yet to be written. */
  record Draft(Part base, Increment increment) {}

  LogFiles(Disk disk, Path directory, String stem) {
    this.disk = disk;
    this.directory = directory;
    this.stem = stem;
  }

  Path manifestFile() {
    return directory.resolve(stem + Manifest.SUFFIX);
  }

  Path fileOf(Part part) {
    return directory.resolve(part.name());
  }

  /** Gives an empty manifest if there is none. */
  Manifest readManifest() throws IOException {
    return read(manifestFile());
  }

  /** Refuses a directory that has lost its manifest, and so would seem to hold nothing. */
  void requireNoOrphans() throws IOException {
    Pattern partName = Pattern.compile(Pattern.quote(stem) + "\\.\\d+\\.(base|incr)\\.(rdb|aof)");
    Manifest draft = read(draftFile());
    for (String name : disk.list(directory)) {
      if (partName.matcher(name).matches() && !draft.lists(name)) {
        throw new IOException(
            "%s is missing, but %s is there. Restore the manifest, or move %s away to start without it"
                .formatted(manifestFile(), name, directory));
      }
    }
  }

  /** Moves the end of a file aside, as the first step of going on or of a rewrite. */
  void cutBeforeWriting(Path file, long from, Path aside) {
    tornTail = new TornTail(file, from, aside);
  }

  /** Opens the files that were just loaded, to go on with them. */
  Increment resume() throws IOException {
    cutTornTail();
    Manifest manifest = readManifest();
    List<Part> increments = manifest.all(Kind.INCREMENT);
    // Opening comes first: it fails if another node is using these files.
    Increment last =
        open(increments.isEmpty() ? unused(manifest, Kind.INCREMENT) : increments.getLast());
    try {
      if (increments.isEmpty()) {
        disk.save(manifestFile(), manifest.with(last.part()).bytes());
      }
      deleteUnused();
      return last;
    } catch (IOException e) {
      last.close();
      throw e;
    }
  }

  /** The new parts stay out of the manifest until {@link #finishRewrite}. */
  Draft beginRewrite() throws IOException {
    cutTornTail();
    disk.createDirectory(directory);
    deleteUnused();
    Manifest manifest = readManifest();
    Part base = unused(manifest, Kind.BASE);
    Part increment = unused(manifest, Kind.INCREMENT);
    disk.save(draftFile(), new Manifest(List.of(base, increment)).bytes());
    return new Draft(base, open(increment));
  }

  /**
   * Ends a rewrite whose base is durable.
   *
   * @throws SyncFailedException if the earlier files cannot be continued either
   */
  void finishRewrite(Draft draft) throws IOException {
    draft.increment.sync();
    Manifest next = readManifest().rebased(draft.base, draft.increment.part());
    try {
      disk.save(manifestFile(), next.bytes());
    } catch (IOException e) {
      // It may have been renamed into place, without that being durable.
      throw mayList(draft.base) ? new SyncFailedException(e.getMessage()) : e;
    }
  }

  /** Deletes the parts that a rewrite has replaced, and those of one that did not finish. */
  void deleteUnused() throws IOException {
    Manifest manifest = readManifest();
    for (Part part : read(draftFile()).parts()) {
      if (!manifest.lists(part.name())) {
        disk.delete(fileOf(part));
      }
    }
    disk.delete(draftFile());
    List<Part> obsolete = manifest.all(Kind.OBSOLETE);
    for (Part part : obsolete) {
      disk.delete(fileOf(part));
    }
    if (!obsolete.isEmpty()) {
      disk.save(manifestFile(), new Manifest(manifest.inOrder()).bytes());
    }
  }

  private Path draftFile() {
    return directory.resolve(stem + ".draft");
  }

  private Manifest read(Path file) throws IOException {
    try (InputStream input = disk.open(file).orElse(null)) {
      return input == null ? Manifest.EMPTY : Manifest.read(input);
    } catch (ProtocolException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  private boolean mayList(Part part) {
    try {
      return readManifest().lists(part.name());
    } catch (IOException e) {
      return true;
    }
  }

  /** The next part of its kind whose name no file has. */
  private Part unused(Manifest manifest, Kind kind) throws IOException {
    List<String> taken = disk.list(directory);
    Part part = Part.numbered(stem, manifest.lastNumber(kind) + 1, kind);
    while (taken.contains(part.name())) {
      part = Part.numbered(stem, part.number() + 1, kind);
    }
    return part;
  }

  private Increment open(Part part) throws IOException {
    return new Increment(part, disk.append(fileOf(part)));
  }

  private void cutTornTail() throws IOException {
    TornTail tail = tornTail;
    if (tail == null) {
      return;
    }
    try (Disk.Appender file = disk.append(tail.file);
        InputStream input = disk.open(tail.file).orElseThrow()) {
      input.skipNBytes(tail.from);
      disk.save(tail.aside, input.readAllBytes());
      file.truncate(tail.from);
      tornTail = null;
      file.sync();
    }
  }
}
