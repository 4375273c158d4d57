package io.baton.verify.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Full caches of every shape take new keys side by side, and each must stay within 1.15 times
 * maxmemory plus 150 MB. {@code -Dchurn.seconds}, {@code -Dchurn.megabytes} (maxmemory) and {@code
 * -Dchurn.cases} (a regular expression) change the run.
 */
@Tag("long")
class ChurnTest {
  private static final Duration RUN = Duration.ofSeconds(Long.getLong("churn.seconds", 60));
  private static final long MAXMEMORY = Long.getLong("churn.megabytes", 50) << 20;
  private static final Pattern CHOSEN = Pattern.compile(System.getProperty("churn.cases", ""));
  private static final long BOUND_BYTES = MAXMEMORY * 115 / 100 + (150 << 20);

  /** In each round, every cache is sent about this much. */
  private static final long ROUND_BYTES = MAXMEMORY / 500;

  private static final Duration ROUND = Duration.ofMillis(100);
  private static final int LARGE_ELEMENTS = 1000;
  private static final String VALUE = "v".repeat(100);
  private static final String LONG_VALUE = "v".repeat(20_000);
  private static final String AN_HOUR = "3600";

  private final List<Cache> caches = new ArrayList<>();

  /** The commands that make a key, which they are told along with the bytes written before it. */
  private interface Shape {
    List<List<String>> commands(String key, long writtenBytes);
  }

  @AfterEach
  void stop() throws IOException {
    for (Cache cache : caches) {
      cache.node.close();
      cache.client.close();
    }
  }

  @Test
  void residentMemoryFollowsMaxmemory(@TempDir Path dir) throws Exception {
    for (Map.Entry<String, Shape> shape : shapes().entrySet()) {
      if (CHOSEN.matcher(shape.getKey()).find()) {
        caches.add(new Cache(shape.getKey(), shape.getValue(), dir.resolve("" + caches.size())));
      }
    }
    for (Cache cache : caches) {
      while (cache.evictedKeys() == 0) {
        cache.send();
        cache.receive();
      }
    }
    long start = System.nanoTime();
    for (long due = start; System.nanoTime() - start < RUN.toNanos(); due += ROUND.toNanos()) {
      TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
      for (Cache cache : caches) {
        cache.send();
      }
      for (Cache cache : caches) {
        cache.receive();
      }
    }

    System.out.printf(
        "%d s at maxmemory %d MB; the bound is %d MB%n",
        RUN.toSeconds(), MAXMEMORY >> 20, BOUND_BYTES >> 20);
    for (Cache cache : caches) {
      System.out.printf(
          "| %s | %d MB written | %,d keys evicted | peak %d MB |%n",
          cache, cache.writtenBytes >> 20, cache.evictedKeys(), cache.peakBytes() >> 20);
    }
    assertThat(caches)
        .isNotEmpty()
        .allSatisfy(cache -> assertThat(cache.peakBytes()).isLessThanOrEqualTo(BOUND_BYTES));
  }

  private static Map<String, Shape> shapes() {
    var shapes = new LinkedHashMap<String, Shape>();
    shapes.put("string, small", (key, _) -> List.of(List.of("SET", key, VALUE)));
    shapes.put("string, large", (key, _) -> List.of(List.of("SET", key, LONG_VALUE)));
    for (int count : List.of(1, LARGE_ELEMENTS)) {
      String size = count == 1 ? "small" : "large";
      shapes.put(
          "hash, " + size,
          (key, _) -> List.of(command(List.of("HSET", key), count, i -> List.of("f" + i, VALUE))));
      shapes.put(
          "set, " + size,
          (key, _) -> List.of(command(List.of("SADD", key), count, i -> List.of(i + VALUE))));
      shapes.put(
          "sorted set, " + size,
          (key, _) ->
              List.of(command(List.of("ZADD", key), count, i -> List.of("" + i, i + VALUE))));
      shapes.put(
          "list, " + size,
          (key, _) -> List.of(command(List.of("RPUSH", key), count, _ -> List.of(VALUE))));
      shapes.put(
          "stream, " + size,
          (key, _) -> Collections.nCopies(count, List.of("XADD", key, "*", "f", VALUE)));
    }
    new LinkedHashMap<>(shapes)
        .forEach(
            (name, shape) ->
                shapes.put(
                    name + ", deadline",
                    (key, written) ->
                        Stream.concat(
                                shape.commands(key, written).stream(),
                                Stream.of(List.of("EXPIRE", key, AN_HOUR)))
                            .toList()));
    for (int count : List.of(1, LARGE_ELEMENTS)) {
      shapes.put(
          "hash, " + (count == 1 ? "small" : "large") + ", field deadlines",
          (key, _) ->
              List.of(
                  command(
                      List.of("HSETEX", key, "EX", AN_HOUR, "FIELDS", "" + count),
                      count,
                      i -> List.of("f" + i, VALUE))));
    }
    shapes.put(
        "string, large and small by turns",
        (key, written) ->
            List.of(List.of("SET", key, written / MAXMEMORY % 2 == 0 ? LONG_VALUE : VALUE)));
    return shapes;
  }

  private static List<String> command(
      List<String> head, int count, IntFunction<List<String>> element) {
    var words = new ArrayList<>(head);
    IntStream.range(0, count).mapToObj(element).forEach(words::addAll);
    return words;
  }

  private static final class Cache {
    private final String name;
    private final Shape shape;
    private final NodeProcess node;
    private final RespClient client;
    private long keys;
    private long writtenBytes;
    private long dueBytes;
    private int owedReplies;

    Cache(String name, Shape shape, Path dir) throws IOException, InterruptedException {
      this.name = name;
      this.shape = shape;
      this.node =
          NodeProcess.start(
              Container.AS_USERS_RUN_IT,
              dir,
              "--maxmemory",
              "" + MAXMEMORY,
              "--maxmemory-policy",
              "allkeys-lru");
      this.client = node.connect();
    }

    void send() throws IOException {
      for (dueBytes += ROUND_BYTES; writtenBytes < dueBytes; ) {
        for (List<String> command : shape.commands("key:" + keys++, writtenBytes)) {
          client.send(command.toArray(String[]::new));
          writtenBytes += command.stream().mapToInt(String::length).sum();
          owedReplies++;
        }
      }
      client.flush();
    }

    void receive() throws IOException {
      for (; owedReplies > 0; owedReplies--) {
        if (client.receive() instanceof Reply.Failure failure) {
          throw new AssertionError(name + ": " + failure.message());
        }
      }
    }

    long evictedKeys() throws IOException {
      return client.fields("INFO", "stats").number("evicted_keys");
    }

    long peakBytes() throws IOException {
      return Container.peakBytes(node.process());
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
