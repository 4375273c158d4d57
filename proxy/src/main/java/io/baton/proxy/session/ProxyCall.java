package io.baton.proxy.session;

import io.baton.protocol.KeySlot;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.session.ReplyQueue.Recipient;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A request, and the place of its reply. The request is a view that is valid only until its handler
 * returns.
 */
record ProxyCall(
    ProxySession session, CommandBinding command, Request request, Recipient recipient) {
  static final int NO_SLOT = -1;

  CommandSpec spec() {
    return command.spec();
  }

  /** What the command does, for a client that may or may not read replicas. */
  Effect effect() {
    return session.mayReadReplicas() ? command.effect() : command.effect().onPrimary();
  }

  Dispatcher dispatcher() {
    return session.dispatcher();
  }

  Backend backend() {
    return session.dispatcher().backend();
  }

  int count() {
    return request.count();
  }

  /** A copy of the whole request. */
  byte[] bytes() {
    return Arrays.copyOfRange(request.array(), request.start(), request.end());
  }

  /** A copy of the arguments, the command's name included. */
  List<byte[]> arguments() {
    return IntStream.range(0, count())
        .mapToObj(request::bytes)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** A standalone group has everything in slot 0. */
  int slotAt(int position) {
    return backend().routes().isClustered()
        ? KeySlot.of(request.array(), request.offset(position), request.length(position))
        : 0;
  }

  /** The positions of its keys, until the next call on this thread. */
  KeyPositions keys() {
    KeyPositions positions = session.keyPositions();
    spec().findKeys(request, positions);
    return positions;
  }

  /** The slot of all its keys, or 0 if it has none. */
  int slot() {
    return Math.max(0, slotSharedWith(NO_SLOT));
  }

  /** The one slot that its keys and earlier ones are in. Refuses the request if there are more. */
  int slotSharedWith(int earlier) {
    KeyPositions keys = keys();
    int shared = earlier;
    for (int i = 0; i < keys.count(); i++) {
      int next = slotAt(keys.get(i));
      if (shared != NO_SLOT && shared != next) {
        throw new CommandRefusal("CROSSSLOT Keys in request don't hash to the same slot");
      }
      shared = next;
    }
    return shared;
  }

  /** Passes the request on as it is. */
  void forward(int slot, Effect effect) {
    dispatcher().send(new RoutedRequest(dispatcher(), bytes(), slot, effect, recipient));
  }

  void reply(Consumer<RespWriter> content) {
    recipient.take(Frames.of(dispatcher().profile().resp3(), content));
  }

  /** Sends a reply once it is there. If making it fails, the client gets an error. */
  void reply(CompletableFuture<Reply> pending) {
    var _ =
        pending.whenComplete(
            (reply, failure) -> {
              if (failure == null) {
                reply(out -> Frames.write(out, reply));
              } else {
                recipient.fail(
                    failure.getCause() instanceof CommandRefusal refusal
                        ? refusal.error()
                        : "ERR a node gave an unexpected reply to '" + spec().name() + "'");
              }
            });
  }

  /** Gives every part's reply, or fails with the first that is an error. */
  static CompletableFuture<List<Reply>> allOf(List<CompletableFuture<Reply>> parts) {
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            _ -> parts.stream().map(CompletableFuture::resultNow).map(ProxyCall::success).toList());
  }

  static Reply success(Reply reply) {
    if (reply instanceof Reply.Failure(String error)) {
      throw new CommandRefusal(error);
    }
    return reply;
  }
}
