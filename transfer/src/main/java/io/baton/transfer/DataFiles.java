package io.baton.transfer;

import io.baton.node.aof.LogParser;
import io.baton.node.aof.Manifest;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import io.baton.store.shared.Splices;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An RDB file, or an append-only file in one part or many, read from start to end. */
record DataFiles(List<Path> parts) {
  private static final int CHUNK_BYTES = 256 * 1024;

  /** Takes the commands of an append-only file, and its comment lines. */
  interface Commands {
    /** Each part begins in database 0. */
    default void partBegins() {}

    void take(Request request) throws IOException, ProtocolException;
  }

  /** An unfinished write at the very end. */
  record Tail(Path file, long wholeBytes, long bytes) {
    @Override
    public String toString() {
      return "%s ends in an unfinished write of %s, from byte %s"
          .formatted(file, Wording.count(bytes, "byte"), wholeBytes);
    }
  }

  /** Takes a file, a manifest, or the directory that holds one. */
  static DataFiles at(Path path) throws IOException {
    Path file = Files.isDirectory(path) ? manifestIn(path) : path;
    if (!file.toString().endsWith(Manifest.SUFFIX)) {
      return new DataFiles(List.of(file));
    }
    try (InputStream input = new FileInputStream(file.toFile())) {
      return new DataFiles(
          Manifest.read(input).inOrder().stream().map(p -> file.resolveSibling(p.name())).toList());
    } catch (ProtocolException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  /** Damage is thrown, with its file, offset and cause. */
  Optional<Tail> read(SnapshotScanner.Visitor keys, Commands commands) throws IOException {
    Optional<Tail> tail = Optional.empty();
    for (Path file : parts) {
      if (tail.isPresent()) {
        throw new IOException(tail.get() + ", and more parts follow");
      }
      try (var scanner = new SnapshotScanner(keys)) {
        commands.partBegins();
        tail = read(file, new LogParser(new Contents(scanner, commands)));
      } catch (ProtocolException | RdbException e) {
        throw new IOException(file + ": " + e.getMessage(), e);
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
    return tail;
  }

  private static Optional<Tail> read(Path file, LogParser parser)
      throws IOException, ProtocolException, RdbException {
    try (InputStream input = new FileInputStream(file.toFile())) {
      byte[] chunk = new byte[CHUNK_BYTES];
      for (int length = input.read(chunk); length >= 0; length = input.read(chunk)) {
        parser.feed(chunk, length);
      }
    }
    long torn = parser.end();
    if (parser.wholeBytes() == 0 && file.toString().endsWith(".rdb")) {
      throw new ProtocolException("the snapshot is missing at byte 0");
    }
    return torn == 0 ? Optional.empty() : Optional.of(new Tail(file, parser.wholeBytes(), torn));
  }

  private static Path manifestIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      List<Path> found = files.filter(file -> file.toString().endsWith(Manifest.SUFFIX)).toList();
      if (found.size() != 1) {
        throw new IOException(
            directory
                + " holds "
                + Wording.count(found.size(), "manifest")
                + "; name a file in it");
      }
      return found.getFirst();
    }
  }

  private record Contents(SnapshotScanner scanner, Commands commands)
      implements LogParser.Contents {
    @Override
    public RdbReader snapshot() {
      return scanner.newReader();
    }

    @Override
    public void snapshotEnded() {
      commands.partBegins();
    }

    @Override
    public void commands(byte[] bytes, int from, int to, Splices splices, long fileOffset)
        throws ProtocolException {
      RequestParser parser = new RequestParser(Integer.MAX_VALUE);
      Request request = new Request();
      for (int at = from; at < to; ) {
        int end = parser.parse(bytes, at, to, request);
        try {
          commands.take(request);
        } catch (ProtocolException e) {
          throw new ProtocolException(e.getMessage() + " at byte " + (fileOffset + at - from));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        at = end;
      }
    }
  }
}
