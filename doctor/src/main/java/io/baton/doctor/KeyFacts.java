package io.baton.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** What stands out among one node's keys. Rates are commands a second. */
record KeyFacts(
    long commandRate,
    Map<KeyRef, Long> readRates,
    Map<KeyRef, Long> writeRates,
    Map<Integer, Long> slotRates,
    List<BigKey> biggest,
    List<LargeRead> largeReads) {
  static final KeyFacts NONE = new KeyFacts(0, Map.of(), Map.of(), Map.of(), List.of(), List.of());

  /** The elements are 0 where they are not known. */
  record BigKey(KeyRef key, String type, long bytes, long elements) {
    boolean isTooBig() {
      return bytes >= DataSkew.BIG_KEY_BYTES || elements >= DataSkew.BIG_KEY_ELEMENTS;
    }
  }

  record LargeRead(KeyRef key, String command, long bytes, long times) {}

  /** Reads a Baton node's reply to KEYSTATS. */
  static KeyFacts of(Reply reply) {
    Map<String, Reply> fields = reply.asMap();
    Function<String, Stream<List<Reply>>> rows =
        name -> requireNonNull(fields.get(name)).asList().stream().map(Reply::asList);
    Function<String, Map<KeyRef, Long>> rates =
        name ->
            rows.apply(name).collect(toMap(KeyRef::ofRow, row -> row.get(2).asLong(), Math::max));
    return new KeyFacts(
        requireNonNull(fields.get("commands-per-second")).asLong(),
        rates.apply("hot-reads"),
        rates.apply("hot-writes"),
        rows.apply("hot-slots")
            .collect(toMap(row -> (int) row.get(0).asLong(), row -> row.get(1).asLong())),
        rows.apply("biggest")
            .map(
                row ->
                    new BigKey(
                        KeyRef.ofRow(row),
                        row.get(2).asText(),
                        row.get(3).asLong(),
                        row.size() > 4 ? row.get(4).asLong() : 0))
            .toList(),
        rows.apply("large-replies")
            .map(
                row ->
                    new LargeRead(
                        KeyRef.ofRow(row),
                        row.get(2).asText(),
                        row.get(3).asLong(),
                        row.get(4).asLong()))
            .toList());
  }
}
