package io.baton.verify.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.net.Tls;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

/** A stock client that raises counters without pause, and checks every reply. */
final class CheckedClient {
  private static final int COUNTERS = 100;
  private static final Duration PAUSE = Duration.ofMillis(2);

  private final String name;
  private final ToLongFunction<String> increment;
  private final long[] acknowledged = new long[COUNTERS];
  private final AtomicLong cleanLaps = new AtomicLong();
  private final CompletableFuture<Void> end;
  private volatile boolean outage;

  private CheckedClient(String name, ToLongFunction<String> increment) {
    this.name = name;
    this.increment = increment;
    this.end = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
  }

  /** Lettuce as if for one server. It looks names up as the JVM does. */
  static CheckedClient plain(String host, String password, @Nullable Tls tls) {
    var client =
        RedisClient.create(
            ClientResources.builder()
                .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
                .build(),
            RedisURI.builder()
                .withHost(host)
                .withPassword(password.toCharArray())
                .withSsl(tls != null)
                .build());
    if (tls != null) {
      client.setOptions(
          ClientOptions.builder()
              .sslOptions(
                  SslOptions.builder()
                      .sslContext(context -> context.trustManager(tls.trustManager()))
                      .build())
              .build());
    }
    return new CheckedClient("Lettuce", client.connect().sync()::incr);
  }

  @SuppressWarnings("deprecation") // Its successor takes key stores only as files.
  static CheckedClient clustered(String seed, String password, @Nullable Tls tls) {
    var config = DefaultJedisClientConfig.builder().password(password);
    if (tls != null) {
      config.ssl(true).sslSocketFactory(tls.context().getSocketFactory());
    }
    return new CheckedClient(
        "Jedis",
        RedisClusterClient.builder()
                .nodes(Set.of(new HostAndPort(seed, 6379)))
                .clientConfig(config.build())
                .build()
            ::incr);
  }

  /** From now on commands may fail, and be sent twice. None that was acknowledged may be lost. */
  void expectOutage() {
    outage = true;
  }

  /** Waits until every counter has been raised again. Throws what the client has met. */
  void awaitCleanLap() {
    long wanted = cleanLaps.get() + 2;
    await(name + " makes a lap without an error")
        .atMost(Duration.ofMinutes(3))
        .until(() -> cleanLaps.get() >= wanted || end.isDone());
    end.getNow(null);
    outage = false;
  }

  @Override
  public String toString() {
    return "%s: %,d writes".formatted(name, cleanLaps.get() * COUNTERS);
  }

  private void run() {
    while (true) {
      if (IntStream.range(0, COUNTERS).allMatch(this::raise)) {
        cleanLaps.incrementAndGet();
      }
    }
  }

  private boolean raise(int counter) {
    LockSupport.parkNanos(PAUSE.toNanos());
    String key = name + ":" + counter;
    long value;
    try {
      value = increment.applyAsLong(key);
    } catch (RuntimeException e) {
      if (!outage) {
        throw new AssertionError(name + " failed at " + Instant.now(), e);
      }
      return false;
    }
    long expected = acknowledged[counter] + 1;
    assertThat(value)
        .as("%s at %s", key, Instant.now())
        .isBetween(expected, outage ? Long.MAX_VALUE : expected);
    acknowledged[counter] = value;
    return true;
  }
}
