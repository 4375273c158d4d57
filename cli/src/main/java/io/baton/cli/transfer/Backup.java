package io.baton.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.controller.model.Json;
import io.baton.net.PrivateFiles;
import io.baton.protocol.SlotSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/**
 * The description of a backup: {@code backup.json}, which is written last, beside the RDB files.
 */
record Backup(int version, String takenAt, List<Part> shards) {
  private static final int VERSION = 1;
  private static final String FILE = "backup.json";

  /** One shard's snapshot. */
  record Part(String file, String slots, long keys) {}

  static Backup of(List<Part> shards) {
    return new Backup(VERSION, Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(), shards);
  }

  static Backup read(Path directory) throws IOException {
    Path file = directory.resolve(FILE);
    if (!Files.exists(file)) {
      throw new IOException(directory + " has no " + FILE + ", so it is not a finished backup");
    }
    try {
      Backup backup = Json.readResponse(Files.readAllBytes(file), Backup.class);
      if (backup.version != VERSION) {
        throw new IOException("it has version " + backup.version + ", and this Baton knows 1");
      }
      Stream<SlotSet> slots = backup.shards.stream().map(part -> SlotSet.parse(part.slots));
      if (!slots.reduce(SlotSet.EMPTY, SlotSet::union).equals(SlotSet.ALL)) {
        throw new IOException("its shards do not cover all slots");
      }
      return backup;
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  void write(Path directory) throws IOException {
    PrivateFiles.replace(directory.resolve(FILE), (Json.pretty(this) + "\n").getBytes(UTF_8));
  }

  long keys() {
    return shards.stream().mapToLong(Part::keys).sum();
  }
}
