package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.Doubles;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Commands that wait, each on a private connection. After a redirect they wait only for the rest of
 * their time.
 */
final class BlockingCommands {
  private BlockingCommands() {}

  static void run(ProxyCall call, ProxyPolicy.Timeout timeout) {
    switch (timeout) {
      case FIRST -> waitForSeconds(call, 1);
      case LAST -> waitForSeconds(call, call.count() - 1);
      case BLOCK_OPTION -> readStreams(call);
    }
  }

  private static void waitForSeconds(ProxyCall call, int position) {
    call.dispatcher().send(new Wait(call, call.slot(), call.arguments(), position, 3));
  }

  /**
   * A "$" is replaced by the ID that it stands for, or a second try would miss what came between.
   */
  private static void readStreams(ProxyCall call) {
    KeyPositions keys = call.keys();
    int position = keys.count() == 0 ? -1 : timeoutPosition(call.request(), keys.get(0));
    int slot = call.slot();
    if (position < 0) {
      call.forward(slot, call.effect());
      return;
    }
    List<byte[]> arguments = call.arguments();
    List<CompletableFuture<?>> lookups = new ArrayList<>();
    for (int i = 0; i < keys.count(); i++) {
      int id = keys.get(i) + keys.count();
      if (call.request().is(0, "XREAD") && call.request().is(id, "$")) {
        lookups.add(
            lastId(call, slot, arguments.get(keys.get(i)))
                .thenAccept(last -> last.ifPresent(found -> arguments.set(id, found))));
      }
    }
    var _ =
        CompletableFuture.allOf(lookups.toArray(CompletableFuture<?>[]::new))
            .whenComplete(
                (_, _) -> call.dispatcher().send(new Wait(call, slot, arguments, position, 0)));
  }

  private static int timeoutPosition(Request request, int firstKey) {
    int found = -1;
    for (int at = 1;
        at < firstKey - 2;
        at += request.is(at, "GROUP") ? 3 : request.is(at, "NOACK") ? 1 : 2) {
      found = request.is(at, "BLOCK") ? at + 1 : found;
    }
    return found;
  }

  /** Empty if the node refuses to say, in which case it will refuse the read too. */
  private static CompletableFuture<Optional<byte[]>> lastId(ProxyCall call, int slot, byte[] key) {
    byte[] request = RespWriter.encode(List.of(ascii("XINFO"), ascii("STREAM"), key));
    return call.dispatcher()
        .ask(request, slot, Effect.READ_OF_PRIMARY)
        .thenApply(
            reply ->
                reply instanceof Reply.Failure
                    ? Optional.of(ascii("0-0")).filter(_ -> KnownError.NO_SUCH_KEY.matches(reply))
                    : Optional.ofNullable(reply.asMap().get("last-generated-id"))
                        .map(id -> ascii(id.asText())));
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  private static final class Wait extends RoutedRequest {
    private final ProxySession session;
    private final Backend backend;
    private final List<byte[]> arguments;
    private final int position;
    private final int decimals;
    private final long begunMillis;
    private boolean sentBefore;
    private long sentMillis;

    /** {@code decimals} is 3 for a timeout in seconds, and 0 for one in milliseconds. */
    Wait(ProxyCall call, int slot, List<byte[]> arguments, int position, int decimals) {
      super(
          call.dispatcher(),
          RespWriter.encode(arguments),
          slot,
          call.effect().onPrimary(),
          call.recipient());
      this.session = call.session();
      this.backend = call.backend();
      this.arguments = arguments;
      this.position = position;
      this.decimals = decimals;
      this.begunMillis = backend.millis();
    }

    @Override
    Connection connectionTo(Endpoint target) {
      sentMillis = backend.roughMillis();
      if (session.hasStoppedSending()) {
        backend.scheduler().endOfTurn(session.blockingConnection()::endOutput);
      }
      return session
          .blockingConnection()
          .waitOn(target, session.dispatcher().profile(), slot, timeoutMillis());
    }

    /** A client that has stopped sending may be gone, so it must not wait for an element. */
    @Override
    void lost(ConnectionFailure.Lost lost) {
      if (session.hasStoppedSending()) {
        session.close();
      } else {
        super.lost(lost);
      }
    }

    @Override
    byte[] commands() {
      long timeoutMillis = sentBefore ? timeoutMillis() : 0;
      sentBefore = true;
      sentMillis = backend.roughMillis();
      if (timeoutMillis <= 0) {
        return super.commands();
      }
      long leftMillis = Math.max(1, timeoutMillis - (backend.millis() - begunMillis));
      List<byte[]> shortened = new ArrayList<>(arguments);
      shortened.set(position, ascii(BigDecimal.valueOf(leftMillis, decimals).toPlainString()));
      return RespWriter.encode(shortened);
    }

    /** Time spent blocked does not count against the proxy's own timeout. */
    @Override
    void retry(Reply.Failure error) {
      deadlineMillis += sentBefore ? backend.roughMillis() - sentMillis : 0;
      sentMillis = backend.roughMillis();
      super.retry(error);
    }

    private long timeoutMillis() {
      byte[] text = arguments.get(position);
      return (long) (Doubles.parseRounding(text, 0, text.length) * Math.pow(10, decimals));
    }
  }
}
