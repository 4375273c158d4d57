package io.baton.proxy.session;

import io.baton.protocol.KeySlot;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.peer.DatabaseLayout;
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
    int whole = dispatcher().wholeSlot();
    if (whole != NO_SLOT && spec().usesSelectedDatabase()) {
      return whole;
    }
    return backend().routes().isClustered()
        ? KeySlot.of(request.array(), request.offset(position), request.length(position))
        : 0;
  }

  /** Whether all that it reads or writes is in the client's database, and that is whole. */
  boolean staysInWholeDatabase() {
    return dispatcher().wholeSlot() != NO_SLOT && spec().usesSelectedDatabase();
  }

  /** For a command that any primary can answer: that of its whole database, or one that is up. */
  int anySlot() {
    return dispatcher().wholeSlot() == NO_SLOT ? backend().anySlot() : dispatcher().wholeSlot();
  }

  /**
   * An application's plain channels all go through one node, so that its messages keep one order.
   * That is the node of its whole database, where its transactions and scripts publish too.
   */
  int channelSlot() {
    return Math.max(0, dispatcher().wholeSlot());
  }

  /** The positions of its keys, until the next call on this thread. */
  KeyPositions keys() {
    KeyPositions positions = session.keyPositions();
    spec().findKeys(request, positions);
    return positions;
  }

  /** The slot of all its keys. If it has none, that of its whole database, or else 0. */
  int slot() {
    int shared = slotSharedWith(NO_SLOT);
    return shared == NO_SLOT ? Math.max(0, dispatcher().wholeSlot()) : shared;
  }

  /** The one slot that its keys and earlier ones are in. Refuses the request if there are more. */
  int slotSharedWith(int earlier) {
    KeyPositions keys = keys();
    int shared = earlier == NO_SLOT && staysInWholeDatabase() ? dispatcher().wholeSlot() : earlier;
    for (int i = 0; i < keys.count(); i++) {
      int next = slotAt(keys.get(i));
      if (shared != NO_SLOT && shared != next) {
        throw new CommandRefusal(crossSlot(backend().topology().layout()));
      }
      shared = next;
    }
    return shared;
  }

  /** Passes the request on as it is. */
  void forward(int slot, Effect effect) {
    var routed = new RoutedRequest(dispatcher(), bytes(), slot, effect, recipient);
    routed.runsScript = command.runsScript();
    dispatcher().send(routed);
  }

  /**
   * The nodes know the client's rights. Has one run a harmless form of the command, and then runs
   * an action or replies with the error.
   */
  void ifPermitted(Runnable action, String... harmless) {
    var _ =
        dispatcher()
            .ask(RespWriter.encode(harmless), anySlot(), Effect.READ_OF_PRIMARY)
            .thenAccept(
                reply -> {
                  // A command that complains by name, as WAIT does on a replica, has been let in.
                  if (reply instanceof Reply.Failure(String error)
                      && !error.startsWith("ERR " + harmless[0] + " ")) {
                    recipient.fail(error);
                  } else {
                    action.run();
                  }
                });
  }

  void reply(Consumer<RespWriter> content) {
    recipient.take(Frames.of(dispatcher().profile().resp3(), content));
  }

  /** Sends a reply once it is there. If making it fails, the client gets an error. */
  void reply(CompletableFuture<Reply> pending) {
    finish(pending.thenAccept(reply -> reply(out -> Frames.write(out, reply))));
  }

  /** The same, for work that replies by itself unless it fails. */
  void finish(CompletableFuture<Void> work) {
    var _ =
        work.exceptionally(
            failure -> {
              recipient.fail(
                  failure.getCause() instanceof CommandRefusal refusal
                      ? refusal.error()
                      : "ERR a node gave an unexpected reply to '" + spec().name() + "'");
              return null;
            });
  }

  /** Gives every part's reply, or fails with the first that is an error. */
  static CompletableFuture<List<Reply>> allOf(List<CompletableFuture<Reply>> parts) {
    return Futures.all(parts)
        .thenApply(replies -> replies.stream().map(ProxyCall::success).toList());
  }

  static Reply success(Reply reply) {
    if (reply instanceof Reply.Failure(String error)) {
      throw new CommandRefusal(error);
    }
    return reply;
  }

  private static String crossSlot(DatabaseLayout layout) {
    return "CROSSSLOT Keys in request don't hash to the same slot. Give them the same {hash tag}"
        + (layout.hasWhole()
            ? ", or connect to a whole database, such as redis://HOST:PORT/" + layout.sharded()
            : ". A Baton cluster also has whole databases, which need none");
  }
}
