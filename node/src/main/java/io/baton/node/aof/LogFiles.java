package io.baton.node.aof;

import io.baton.node.aof.Manifest.Kind;
import io.baton.node.aof.Manifest.Part;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.runtime.Disk;
import io.baton.store.ByteSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The append-only directory. Only one worker calls it. Whenever a crash comes, the manifest lists
 * files that hold the data as it was at some instant.
 */
final class LogFiles {
  private final Disk disk;
  private final Path directory;
  private final String stem;

  /** What could not be written stays here, and goes first at the next attempt. */
  private final Queue<ByteSink> unwritten = new ArrayDeque<>();

  private Manifest manifest = Manifest.EMPTY;
  private @Nullable Increment current;
  private @Nullable TornTail tornTail;

  private record TornTail(Path file, long from, Path aside) {}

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
    try (InputStream input = disk.open(manifestFile()).orElse(null)) {
      manifest = input == null ? Manifest.EMPTY : Manifest.read(input);
      return manifest;
    } catch (ProtocolException e) {
      throw new IOException(manifestFile() + ": " + e.getMessage(), e);
    }
  }

  /** Moves the end of a file aside, as the first step of going on or starting over. */
  void cutBeforeWriting(Path file, long from, Path aside) {
    tornTail = new TornTail(file, from, aside);
  }

  /** Goes on with the files that were just loaded. */
  void resume() throws IOException {
    cutTornTail();
    List<Part> increments = manifest.all(Kind.INCREMENT);
    if (increments.isEmpty()) {
      beginIncrement();
    } else {
      current = new Increment(increments.getLast());
    }
    deleteObsolete();
  }

  /** After a failure the bytes are kept, and must not be offered again. */
  void append(ByteSink bytes, boolean sync) throws IOException {
    unwritten.add(bytes);
    flush(sync);
  }

  /** Begins a rewrite, and gives the base that it is to write. */
  Part beginIncrement() throws IOException {
    if (current != null) {
      flush(/* sync= */ true);
    }
    Increment next = create();
    try {
      save(manifest.with(next.part));
    } catch (IOException e) {
      // The new manifest may be in place all the same, and an empty last part does no harm.
      next.file.close();
      throw e;
    }
    close();
    current = next;
    return manifest.next(Kind.BASE, stem);
  }

  /** The same, for writes that do not continue the listed files: they stay unlisted for now. */
  Part startOver() throws IOException {
    close();
    cutTornTail();
    disk.createDirectory(directory);
    readManifest();
    current = create();
    return manifest.next(Kind.BASE, stem);
  }

  /** Ends a rewrite whose base is durable. */
  void rebase(Part base) throws IOException {
    flush(/* sync= */ true);
    save(manifest.rebased(base, open().part));
  }

  void deleteObsolete() throws IOException {
    List<Part> obsolete = manifest.all(Kind.OBSOLETE);
    for (Part part : obsolete) {
      disk.delete(fileOf(part));
    }
    if (!obsolete.isEmpty()) {
      save(new Manifest(manifest.inOrder()));
    }
  }

  void close() throws IOException {
    Increment closing = current;
    current = null;
    unwritten.clear();
    if (closing != null) {
      closing.file.close();
    }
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

  private void flush(boolean sync) throws IOException {
    Increment increment = open();
    while (!unwritten.isEmpty()) {
      increment.write(unwritten.element());
      unwritten.remove();
    }
    if (sync) {
      increment.sync();
    }
  }

  private Increment open() throws IOException {
    if (current == null || current.lostWrites) {
      throw new SyncFailedException("earlier writes did not reach the disk");
    }
    return current;
  }

  /** A file of the same name is left from a rewrite that never got into the manifest. */
  private Increment create() throws IOException {
    Part part = manifest.next(Kind.INCREMENT, stem);
    disk.delete(fileOf(part));
    return new Increment(part);
  }

  private void save(Manifest next) throws IOException {
    disk.save(manifestFile(), next.bytes());
    manifest = next;
  }

  private final class Increment {
    private final Part part;
    private final Disk.Appender file;
    private long wholeBytes;
    private boolean torn;

    /** The kernel may drop what it failed to sync, and report success the next time. */
    private boolean lostWrites;

    Increment(Part part) throws IOException {
      this.part = part;
      this.file = disk.append(fileOf(part));
      this.wholeBytes = file.size();
    }

    void write(ByteSink bytes) throws IOException {
      if (torn) {
        file.truncate(wholeBytes);
      }
      torn = true;
      file.write(bytes.array(), 0, bytes.size());
      wholeBytes += bytes.size();
      torn = false;
    }

    void sync() throws SyncFailedException {
      try {
        file.sync();
      } catch (IOException e) {
        lostWrites = true;
        throw new SyncFailedException(e.getMessage());
      }
    }
  }
}
