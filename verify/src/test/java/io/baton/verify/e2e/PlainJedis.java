package io.baton.verify.e2e;

import static org.awaitility.Awaitility.await;

import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.Response;

/** One Jedis connection, which speaks RESP2. */
final class PlainJedis implements PlainClient {
  private final Jedis jedis;

  PlainJedis(Endpoint address) {
    jedis = new Jedis(address.host(), address.port(), 30_000);
  }

  @Override
  public long incr(String key) {
    return jedis.incr(key);
  }

  @Override
  public List<Long> pipeline(List<String> keys) {
    try (var pipeline = jedis.pipelined()) {
      List<Response<Long>> replies = keys.stream().map(pipeline::incr).toList();
      pipeline.sync();
      return replies.stream().map(Response::get).toList();
    }
  }

  @Override
  public List<Long> transaction(List<String> keys) {
    try (var transaction = jedis.multi()) {
      keys.forEach(transaction::incr);
      return transaction.exec().stream().map(Long.class::cast).toList();
    }
  }

  @Override
  public void push(String list, String element) {
    jedis.rpush(list, element);
  }

  @Override
  public String pop(String list) {
    return jedis.blpop(0, list).getLast();
  }

  @Override
  public void publish(String channel, String message) {
    jedis.publish(channel, message);
  }

  @Override
  public void subscribe(String channel, Consumer<String> listener) {
    var subscription =
        new JedisPubSub() {
          @Override
          public void onMessage(String from, String message) {
            listener.accept(message);
          }
        };
    var _ =
        CompletableFuture.runAsync(
            () -> jedis.subscribe(subscription, channel), Thread.ofPlatform().daemon()::start);
    await().until(subscription::isSubscribed);
  }

  @Override
  public void close() {
    jedis.close();
  }
}
