package io.baton.verify.e2e;

import java.util.List;
import java.util.function.Consumer;

/** A client that knows nothing of clusters, and fails if its connection is closed. */
interface PlainClient extends AutoCloseable {
  long incr(String key);

  /** Increments each key in one pipeline. */
  List<Long> pipeline(List<String> keys);

  /** Increments each key in one transaction. */
  List<Long> transaction(List<String> keys);

  void push(String list, String element);

  /** Waits for as long as it takes. */
  String pop(String list);

  void publish(String channel, String message);

  /** Returns once it is subscribed. */
  void subscribe(String channel, Consumer<String> listener);

  @Override
  void close();
}
