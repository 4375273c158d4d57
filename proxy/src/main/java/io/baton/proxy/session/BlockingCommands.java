package io.baton.proxy.session;

import static io.baton.protocol.command.ProxyPolicy.Timeout.BLOCK_OPTION;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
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
    if (timeout == BLOCK_OPTION) {
      readStreams(call);
    } else {
      call.dispatcher()
          .send(
              new Wait(
                  call, call.slot(), call.arguments(), timeout, timeout.position(call.request())));
    }
  }

  /**
   * A "$" is replaced by the ID that it stands for, or a second try would miss what came between.
   */
  private static void readStreams(ProxyCall call) {
    KeyPositions keys = call.keys();
    int position = keys.count() == 0 ? -1 : BLOCK_OPTION.position(call.request());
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
                (_, _) ->
                    call.dispatcher()
                        .send(new Wait(call, slot, arguments, BLOCK_OPTION, position)));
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
    private final ProxyPolicy.Timeout timeout;
    private final long begunMillis;
    private boolean sentBefore;
    private long sentMillis;

    Wait(
        ProxyCall call,
        int slot,
        List<byte[]> arguments,
        ProxyPolicy.Timeout timeout,
        int position) {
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
      this.timeout = timeout;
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
          .waitOn(
              target,
              session.dispatcher().profile(),
              slot,
              timeout.millis(arguments.get(position)));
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
      boolean first = !sentBefore;
      sentBefore = true;
      sentMillis = backend.roughMillis();
      if (first) {
        return super.commands();
      }
      List<byte[]> shortened = new ArrayList<>(arguments);
      shortened.set(
          position, timeout.less(arguments.get(position), backend.millis() - begunMillis));
      return RespWriter.encode(shortened);
    }

    /** Time spent blocked does not count against the proxy's own timeout. */
    @Override
    void retry(Reply.Failure error) {
      deadlineMillis += sentBefore ? backend.roughMillis() - sentMillis : 0;
      sentMillis = backend.roughMillis();
      super.retry(error);
    }
  }
}
