package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.runtime.Endpoint;
import io.baton.server.Peers;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;

/** Stock clients on their default settings, each of which raises a counter of its own name. */
final class Counters implements AutoCloseable {
  static final List<String> JAVA = List.of("jedis", "lettuce", "redisson");
  static final List<String> SCRIPTED = List.of("ioredis", "node-redis", "redis-py");
  static final List<String> ALL = Stream.concat(JAVA.stream(), SCRIPTED.stream()).toList();

  /** The name that clients ask a sentinel for. */
  static final String GROUP = "main";

  private final Path dir;
  private final Mode mode;
  private final List<Endpoint> addresses;
  private final Map<String, Callable<Tally>> endings = new LinkedHashMap<>();
  private final List<Runnable> closers = new ArrayList<>();
  private volatile boolean running = true;

  /** What the addresses are. Only the scripted clients are given a cluster. */
  enum Mode {
    PLAIN,
    SENTINEL,
    CLUSTER
  }

  record Tally(long acknowledged, List<String> errors) {}

  Counters(Path dir, List<String> clients, Mode mode, List<Endpoint> addresses) throws Exception {
    this.dir = Files.createDirectories(dir);
    this.mode = mode;
    this.addresses = addresses;
    if (!JAVA.containsAll(clients)) {
      Programs.tool("npm", "install --prefix " + dir + " redis@6.4.0 ioredis@6.2.0");
      Programs.tool("python3", "-m pip install --target " + dir + " redis==8.1.0");
    }
    for (String client : clients) {
      switch (client) {
        case "jedis" -> startJedis();
        case "lettuce" -> startLettuce();
        case "redisson" -> startRedisson();
        case "redis-py" -> launch(client, "python3", "count.py");
        default -> launch(client, "node", "count.mjs");
      }
    }
  }

  /** Waits until every counter has risen, as read by a function. */
  void awaitProgress(ToLongFunction<String> read) {
    Map<String, Long> before = new HashMap<>();
    endings.keySet().forEach(client -> before.put(client, read.applyAsLong(client)));
    before.forEach(
        (client, count) ->
            await(client)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(2))
                .until(() -> read.applyAsLong(client) > count + 5));
  }

  Map<String, Tally> finish() throws Exception {
    running = false;
    Map<String, Tally> tallies = new LinkedHashMap<>();
    for (var ending : endings.entrySet()) {
      tallies.put(ending.getKey(), ending.getValue().call());
    }
    return tallies;
  }

  /** No client has had an error, and each counter equals its acknowledgements. */
  void finishUnharmed(ToLongFunction<String> read) throws Exception {
    Map<String, Tally> tallies = finish();
    if (mode == Mode.SENTINEL) {
      // It closes its own connections to a former primary, whatever is in flight on them.
      Tally redisson = tallies.remove("redisson");
      assertThat(redisson.errors)
          .allMatch(error -> error.contains("RedisResponseTimeoutException"));
      assertThat(read.applyAsLong("redisson") - redisson.acknowledged)
          .isBetween(0L, (long) redisson.errors.size());
    }
    Map<String, Tally> expected = new LinkedHashMap<>();
    tallies
        .keySet()
        .forEach(client -> expected.put(client, new Tally(read.applyAsLong(client), List.of())));
    assertThat(tallies).isEqualTo(expected);
  }

  @Override
  public void close() {
    running = false;
    closers.forEach(Runnable::run);
  }

  private void startJedis() {
    List<HostAndPort> all =
        addresses.stream().map(each -> new HostAndPort(each.host(), each.port())).toList();
    UnifiedJedis jedis =
        mode == Mode.SENTINEL
            ? RedisSentinelClient.builder().masterName(GROUP).sentinels(Set.copyOf(all)).build()
            : redis.clients.jedis.RedisClient.create(all.getFirst());
    closers.add(jedis::close);
    count("jedis", () -> jedis.incr("jedis"));
  }

  private void startLettuce() {
    RedisURI.Builder uri = RedisURI.builder();
    if (mode == Mode.SENTINEL) {
      addresses.forEach(
          each -> uri.withSentinelMasterId(GROUP).withSentinel(each.host(), each.port()));
    } else {
      uri.withHost(addresses.getFirst().host()).withPort(addresses.getFirst().port());
    }
    var lettuce = io.lettuce.core.RedisClient.create(uri.build());
    closers.add(lettuce::close);
    StatefulRedisConnection<String, String> connection = lettuce.connect();
    count("lettuce", () -> connection.sync().incr("lettuce"));
  }

  private void startRedisson() {
    var config = new Config();
    String[] urls = addresses.stream().map(each -> "redis://" + each).toArray(String[]::new);
    if (mode == Mode.SENTINEL) {
      config.useSentinelServers().setMasterName(GROUP).addSentinelAddress(urls);
    } else {
      config.useSingleServer().setAddress(urls[0]);
    }
    RedissonClient redisson = Redisson.create(config);
    closers.add(redisson::shutdown);
    count("redisson", () -> redisson.getAtomicLong("redisson").incrementAndGet());
  }

  private void count(String client, Runnable increment) {
    Supplier<Tally> work =
        () -> {
          long acknowledged = 0;
          List<String> errors = new ArrayList<>();
          while (running) {
            try {
              increment.run();
              acknowledged++;
            } catch (RuntimeException e) {
              errors.add(e.toString());
            }
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
          }
          return new Tally(acknowledged, errors);
        };
    endings.put(client, CompletableFuture.supplyAsync(work, Thread.ofPlatform()::start)::get);
  }

  private void launch(String client, String interpreter, String script) throws IOException {
    if (Files.notExists(dir.resolve(script))) {
      try (InputStream source = Counters.class.getResourceAsStream("clients/" + script)) {
        Files.copy(source, dir.resolve(script));
      }
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                Peers.executable(interpreter).toString(),
                script,
                client,
                mode.name().toLowerCase(Locale.ROOT)));
    addresses.forEach(address -> command.add(address.toString()));
    Path output = dir.resolve(client + ".out");
    Process process =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectOutput(output.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    closers.add(process::destroyForcibly);
    endings.put(
        client,
        () -> {
          process.getOutputStream().close();
          assertThat(process.waitFor()).as(client).isZero();
          List<String> lines = Files.readAllLines(output);
          return new Tally(Long.parseLong(lines.getLast()), lines.subList(0, lines.size() - 1));
        });
  }
}
