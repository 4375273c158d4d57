package io.baton.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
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

  /** A later release may add fields. */
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .enable(
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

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
      Backup backup = JSON.readValue(Files.readAllBytes(file), Backup.class);
      if (backup == null) {
        throw new IOException("it is not a JSON object");
      }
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
    PrivateFiles.replace(
        directory.resolve(FILE),
        (JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n").getBytes(UTF_8));
  }

  long keys() {
    return shards.stream().mapToLong(Part::keys).sum();
  }
}
