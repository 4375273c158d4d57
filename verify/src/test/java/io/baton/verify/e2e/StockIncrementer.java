package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.valkey.DefaultJedisClientConfig;
import io.valkey.HostAndPort;
import io.valkey.UnifiedJedis;
import io.valkey.providers.RedirectConnectionProvider;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Raises a counter with stock valkey-java, in whichever version this class was loaded beside. */
public final class StockIncrementer implements LongSupplier, AutoCloseable {
  /** It retries with no pause, also while another thread is renewing the pool. */
  private static final int ATTEMPTS = 1000;

  private static final Path OLDEST = Path.of("target/old-clients/valkey-java-5.3.0.jar");

  private final UnifiedJedis client;

  public StockIncrementer(String host, int port) {
    this(new RedirectConnectionProvider(new HostAndPort(host, port)));
  }

  StockIncrementer(String host, int port, String password) {
    this(
        new RedirectConnectionProvider(
            new HostAndPort(host, port),
            DefaultJedisClientConfig.builder().password(password).build()));
  }

  private StockIncrementer(RedirectConnectionProvider connections) {
    client = new UnifiedJedis(connections, ATTEMPTS, Duration.ofSeconds(30));
  }

  /** One that runs on valkey-java 5.3.0. It is also {@link AutoCloseable}. */
  static LongSupplier onOldestVersion(String host, int port) throws Exception {
    assertThat(OLDEST).exists();
    List<URL> path = new ArrayList<>(List.of(OLDEST.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.contains("valkey-java")) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    return (LongSupplier)
        loader
            .loadClass(StockIncrementer.class.getName())
            .getConstructor(String.class, int.class)
            .newInstance(host, port);
  }

  @Override
  public long getAsLong() {
    return client.incr(Increments.KEY);
  }

  @Override
  public void close() {
    client.close();
  }
}
