package io.baton.verify.e2e;

import io.baton.net.Tls;
import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Endpoint;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A client library's cluster client, on its default settings unless its name says more. Threads may
 * share it.
 */
record StockClient(
    ToLongFunction<String> incr,
    Consumer<Map<String, String>> mset,
    BiFunction<String, String, List<String>> mget,
    boolean readsMayLag,
    Runnable closer)
    implements AutoCloseable {

  enum Library {
    JEDIS,
    LETTUCE,
    LETTUCE_READING_REPLICAS,
    VALKEY_JAVA
  }

  static StockClient connect(Library library, Endpoint seed) {
    return switch (library) {
      case JEDIS -> jedis(seed);
      case LETTUCE -> lettuce(seed, ReadFrom.UPSTREAM);
      case LETTUCE_READING_REPLICAS -> lettuce(seed, ReadFrom.REPLICA_PREFERRED);
      case VALKEY_JAVA -> valkeyJava(seed);
    };
  }

  private static StockClient jedis(Endpoint seed) {
    var client =
        redis.clients.jedis.RedisClusterClient.create(
            new redis.clients.jedis.HostAndPort(seed.host(), seed.port()));
    return of(client);
  }

  static StockClient jedis(Endpoint seed, String password) {
    return jedis(seed, null, password);
  }

  static StockClient jedis(Endpoint seed, @Nullable String user, String password) {
    return of(
        redis.clients.jedis.RedisClusterClient.builder()
            .nodes(Set.of(new redis.clients.jedis.HostAndPort(seed.host(), seed.port())))
            .clientConfig(
                redis.clients.jedis.DefaultJedisClientConfig.builder()
                    .user(user)
                    .password(password)
                    .build())
            .build());
  }

  @SuppressWarnings("deprecation") // Its successor takes key stores only as files.
  static StockClient jedis(Endpoint seed, Credentials login, Tls tls) {
    var config =
        redis.clients.jedis.DefaultJedisClientConfig.builder()
            .user(login.user())
            .password(login.password())
            .ssl(true)
            .sslSocketFactory(tls.context().getSocketFactory())
            .build();
    return of(
        redis.clients.jedis.RedisClusterClient.builder()
            .nodes(Set.of(new redis.clients.jedis.HostAndPort(seed.host(), seed.port())))
            .clientConfig(config)
            .build());
  }

  private static StockClient of(redis.clients.jedis.RedisClusterClient client) {
    return new StockClient(
        client::incr, pairs -> client.mset(flatten(pairs)), client::mget, false, client::close);
  }

  private static StockClient lettuce(Endpoint seed, ReadFrom readFrom) {
    var client = RedisClusterClient.create(RedisURI.create(seed.host(), seed.port()));
    var connection = client.connect();
    connection.setReadFrom(readFrom);
    var commands = connection.sync();
    return new StockClient(
        commands::incr,
        commands::mset,
        (first, second) ->
            commands.mget(first, second).stream().map(pair -> pair.getValueOrElse(null)).toList(),
        !readFrom.equals(ReadFrom.UPSTREAM),
        () -> {
          connection.close();
          client.close();
        });
  }

  private static StockClient valkeyJava(Endpoint seed) {
    var client = new io.valkey.JedisCluster(new io.valkey.HostAndPort(seed.host(), seed.port()));
    return new StockClient(
        client::incr, pairs -> client.mset(flatten(pairs)), client::mget, false, client::close);
  }

  private static String[] flatten(Map<String, String> pairs) {
    return pairs.entrySet().stream()
        .flatMap(pair -> List.of(pair.getKey(), pair.getValue()).stream())
        .toArray(String[]::new);
  }

  @Override
  public void close() {
    closer.run();
  }
}
