package io.baton.controller.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dashboard's files, which are all inside the jar. */
final class Assets {
  /** The page loads nothing from elsewhere, runs no inline script, and cannot be framed. */
  static final String POLICY = "default-src 'self'; frame-ancestors 'none'; form-action 'none'";

  private static final Pattern NAME = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private Assets() {}

  static Optional<Content> at(String path) {
    Matcher name = NAME.matcher(path.equals("/") ? "/index.html" : path);
    if (!name.matches()) {
      return Optional.empty();
    }
    try (InputStream file = Assets.class.getResourceAsStream("dashboard/" + name.group(1))) {
      String type = TYPES.get(name.group(2)) + "; charset=utf-8";
      return file == null ? Optional.empty() : Optional.of(new Content(type, file.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
