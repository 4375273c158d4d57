package io.baton.controller.sentinel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.baton.controller.model.Refusal;
import io.baton.protocol.Glob;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to the Sentinel port. Its requests are answered one at a time. */
final class SentinelClient implements Link.Listener {
  /** Of requests that wait, and of output that it has not read. */
  private static final int MAX_INPUT_BYTES = 64 * 1024;

  private static final int MAX_OUTPUT_BYTES = 4 << 20;
  private static final int MAX_SUBSCRIPTION_BYTES = 16 * 1024;

  final long id;
  final RespWriter out;
  String name = "";
  boolean hasLoggedIn;

  private final Sentinel sentinel;
  private final Link link;
  private final InputBuffer input = new InputBuffer(1024);
  private final RequestParser parser = new RequestParser(MAX_INPUT_BYTES);
  private final Request request = new Request();
  private final Set<String> channels = new LinkedHashSet<>();
  private final Set<String> patterns = new LinkedHashSet<>();
  private boolean waiting;
  private boolean reading;
  private boolean inputEnded;
  private boolean closed;

  SentinelClient(Sentinel sentinel, Link link, long id) {
    this.sentinel = sentinel;
    this.link = link;
    this.id = id;
    this.out = new RespWriter(link::write);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    if (input.size() + length > MAX_INPUT_BYTES) {
      endWith(
          "ERR Protocol error: a sentinel takes "
              + MAX_INPUT_BYTES
              + " bytes of requests at a time");
    } else {
      input.append(bytes, offset, length);
      read();
    }
  }

  @Override
  public boolean inputEnded() {
    inputEnded = true;
    return waiting;
  }

  @Override
  public void closed(String reason) {
    close();
  }

  Endpoint remote() {
    return link.remote();
  }

  boolean isSubscriber() {
    return !channels.isEmpty() || !patterns.isEmpty();
  }

  /** Its later requests wait until the reply is there. */
  <T> void replyWith(CompletableFuture<T> answer, Consumer<T> reply) {
    waiting = true;
    var _ =
        answer.whenComplete(
            (result, failure) -> {
              if (failure == null) {
                reply.accept(result);
              } else {
                out.error(errorFor(requireNonNullElse(failure.getCause(), failure)));
              }
              waiting = false;
              read();
            });
  }

  /** {@code prefix} is p for patterns, and empty for channels. */
  void subscribe(String prefix, List<String> names) {
    if (Stream.of(channels, patterns, names)
            .flatMap(Collection::stream)
            .mapToInt(each -> each.length() + 1)
            .sum()
        > MAX_SUBSCRIPTION_BYTES) {
      out.error("ERR a client's subscriptions may take " + MAX_SUBSCRIPTION_BYTES + " bytes");
      return;
    }
    for (String each : names) {
      topics(prefix).add(each);
      confirm(prefix + "subscribe", each);
    }
  }

  void unsubscribe(String prefix, List<String> names) {
    List<String> leaving = names.isEmpty() ? List.copyOf(topics(prefix)) : names;
    if (leaving.isEmpty()) {
      confirm(prefix + "unsubscribe", null);
    }
    for (String each : leaving) {
      topics(prefix).remove(each);
      confirm(prefix + "unsubscribe", each);
    }
  }

  void hear(String channel, String message) {
    if (channels.contains(channel)) {
      push("message", channel, message);
    }
    patterns.stream()
        .filter(pattern -> new Glob(pattern.getBytes(UTF_8)).matches(channel))
        .forEach(pattern -> push("pmessage", pattern, channel, message));
    flush();
  }

  void endWith(String error) {
    out.error(error);
    close();
  }

  void close() {
    closed = true;
    out.flush();
    link.close();
    sentinel.left(this);
  }

  private void read() {
    if (reading) {
      return;
    }
    reading = true;
    try {
      while (!closed && !waiting && !input.isEmpty() && runNext()) {
        flush();
      }
    } catch (ProtocolException e) {
      endWith("ERR Protocol error: " + e.getMessage());
    } finally {
      reading = false;
    }
    flush();
    if (inputEnded && !waiting) {
      close();
    }
  }

  private boolean runNext() throws ProtocolException {
    int end = parser.parse(input.array(), input.start(), input.end(), request);
    if (end == RequestParser.INCOMPLETE) {
      return false;
    }
    List<String> words = IntStream.range(0, request.count()).mapToObj(request::text).toList();
    input.consumeTo(end);
    if (!words.isEmpty()) {
      sentinel.commands().run(this, words);
    }
    return true;
  }

  private void flush() {
    out.flush();
    link.flush();
    if (link.unsentBytes() > MAX_OUTPUT_BYTES) {
      link.abort();
      close();
    }
  }

  private Set<String> topics(String prefix) {
    return prefix.isEmpty() ? channels : patterns;
  }

  private void confirm(String word, @Nullable String topic) {
    out.push(3);
    out.bulk(word);
    if (topic == null) {
      out.nil();
    } else {
      out.bulk(topic);
    }
    out.integer((long) channels.size() + patterns.size());
  }

  private void push(String... words) {
    out.push(words.length);
    Stream.of(words).forEach(out::bulk);
  }

  private static String errorFor(Throwable failure) {
    String code =
        failure instanceof Refusal refusal
            ? switch (refusal.code()) {
              case CONFLICT -> "INPROG";
              case REFUSED -> "NOGOODSLAVE";
              default -> "ERR";
            }
            : "ERR";
    return code + " " + failure.getMessage();
  }
}
