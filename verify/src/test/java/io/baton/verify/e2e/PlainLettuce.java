package io.baton.verify.e2e;

import io.baton.runtime.Endpoint;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.List;
import java.util.function.Consumer;

/** Lettuce, which speaks RESP3, without the reconnection that would hide a closed connection. */
final class PlainLettuce implements PlainClient {
  private final RedisClient client;
  private final StatefulRedisConnection<String, String> connection;

  PlainLettuce(Endpoint address) {
    client = RedisClient.create(RedisURI.create(address.host(), address.port()));
    client.setOptions(ClientOptions.builder().autoReconnect(false).build());
    connection = client.connect();
  }

  @Override
  public long incr(String key) {
    return connection.sync().incr(key);
  }

  @Override
  public List<Long> pipeline(List<String> keys) {
    List<RedisFuture<Long>> replies = keys.stream().map(connection.async()::incr).toList();
    return replies.stream().map(reply -> reply.toCompletableFuture().join()).toList();
  }

  @Override
  public List<Long> transaction(List<String> keys) {
    connection.sync().multi();
    keys.forEach(connection.sync()::incr);
    return connection.sync().exec().stream().map(Long.class::cast).toList();
  }

  @Override
  public void push(String list, String element) {
    connection.sync().rpush(list, element);
  }

  @Override
  public String pop(String list) {
    return connection.sync().blpop(0, list).getValue();
  }

  @Override
  public void publish(String channel, String message) {
    connection.sync().publish(channel, message);
  }

  @Override
  public void subscribe(String channel, Consumer<String> listener) {
    var subscriber = client.connectPubSub();
    subscriber.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(String from, String message) {
            listener.accept(message);
          }
        });
    subscriber.sync().subscribe(channel);
  }

  @Override
  public void close() {
    client.close();
  }
}
