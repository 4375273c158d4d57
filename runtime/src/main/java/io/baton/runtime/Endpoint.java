package io.baton.runtime;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host, by name or address, and a TCP port. */
public record Endpoint(String host, int port) {
  private static final Pattern TEXT = Pattern.compile("\\[?([\\w.:%-]{1,255})]?:(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  /** Reads what {@link #toString} gives. An IPv6 address may also be in brackets. */
  public static Optional<Endpoint> tryParse(String text) {
    Matcher parts = TEXT.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    return port >= 1 && port <= MAX_PORT
        ? Optional.of(new Endpoint(parts.group(1), port))
        : Optional.empty();
  }

  /** Whether the host has to be looked up, and so may come to mean another address. */
  public boolean isName() {
    return !host.contains(":") && host.chars().anyMatch(Character::isLetter);
  }

  /** Both ends of a link on a Unix socket have its absolute path for a host. */
  public boolean isUnixSocket() {
    return host.startsWith("/");
  }

  /** The form used in redirects, which leaves an IPv6 address without brackets. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
