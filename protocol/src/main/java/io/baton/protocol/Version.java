package io.baton.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The versions that Baton reports. */
public final class Version {
  /** Baton's own, which the build writes into a resource. */
  public static final String BATON = read();

  /** The version of Redis by which clients choose what to send. Valkey reports the same one. */
  public static final String REDIS = "7.2.4";

  private Version() {}

  private static String read() {
    try (InputStream in = requireNonNull(Version.class.getResourceAsStream("version.txt"))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
