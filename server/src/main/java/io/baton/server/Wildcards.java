package io.baton.server;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.StreamSupport;

/** Expands a path with wildcards as a shell does. */
final class Wildcards {
  private Wildcards() {}

  static boolean areIn(String path) {
    return path.chars().anyMatch(c -> c == '*' || c == '?' || c == '[');
  }

  /** The files that match, in order of name. A directory that is missing has none. */
  static List<Path> filesMatching(Path pattern) throws IOException {
    List<Path> matches = List.of(Objects.requireNonNullElse(pattern.getRoot(), Path.of("")));
    for (Path part : pattern) {
      List<Path> deeper = new ArrayList<>();
      for (Path directory : matches) {
        deeper.addAll(entries(directory, part.toString()));
      }
      matches = deeper;
    }
    return matches.stream()
        .filter(path -> Files.exists(path) && !Files.isDirectory(path))
        .sorted()
        .toList();
  }

  private static List<Path> entries(Path directory, String name) throws IOException {
    if (!areIn(name)) {
      return List.of(directory.resolve(name));
    }
    try (DirectoryStream<Path> listed = Files.newDirectoryStream(directory, name)) {
      // Editors, and the volumes of Kubernetes, keep copies under names that begin with a dot.
      return StreamSupport.stream(listed.spliterator(), false)
          .filter(path -> name.startsWith(".") || !path.getFileName().toString().startsWith("."))
          .toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
  }
}
