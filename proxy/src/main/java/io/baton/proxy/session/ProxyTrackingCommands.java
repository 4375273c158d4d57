package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The subcommands of CLIENT for {@link ClientTracking}. */
final class ProxyTrackingCommands {
  private static final int MAX_CHANGES = 1024;
  private static final byte[] GETREDIR = RespWriter.encode("CLIENT", "GETREDIR");

  private ProxyTrackingCommands() {}

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.ALONE, ProxyTrackingCommands::track, "client|tracking");
    commands.add(Ordering.LOCAL, ProxyTrackingCommands::caching, "client|caching");
    commands.add(
        Ordering.LOCAL,
        call -> call.reply(out -> out.integer(redirectId(call))),
        "client|getredir");
    commands.add(Ordering.ALONE, ProxyTrackingCommands::describe, "client|trackinginfo");
  }

  private static void track(ProxyCall call) {
    Request request = call.request();
    if (request.is(2, "OFF")) {
      call.dispatcher().setTracking(null);
      call.reply(RespWriter::ok);
      return;
    }
    if (!request.is(2, "ON")) {
      throw new CommandRefusal("ERR syntax error");
    }
    List<String> options = new ArrayList<>();
    OptionalLong redirect = OptionalLong.empty();
    for (int at = 3; at < call.count(); at++) {
      boolean hasValue = at + 1 < call.count();
      if (request.is(at, "REDIRECT") && hasValue && redirect.isEmpty()) {
        redirect = OptionalLong.of(Arguments.integer(request, ++at, Arguments.NOT_AN_INTEGER));
      } else if (request.is(at, "PREFIX") && hasValue) {
        options.addAll(List.of("PREFIX", Arguments.exactText(request, ++at)));
      } else {
        options.add(request.text(at).toUpperCase(Locale.ROOT));
      }
    }
    call.finish(
        find(call, redirect).thenCompose(target -> start(call, options, target.orElse(null))));
  }

  private static CompletableFuture<Optional<ProxySession>> find(ProxyCall call, OptionalLong id) {
    if (id.isEmpty()) {
      return completedFuture(Optional.empty());
    }
    return call.session()
        .owner()
        .all()
        .visit(
            call.backend(),
            client -> Optional.of(client).filter(_ -> client.identity().id == id.getAsLong()))
        .thenApply(
            found -> {
              if (found.isEmpty()) {
                throw new CommandRefusal("ERR The client ID you want redirect to does not exist");
              }
              return Optional.of(found.getFirst());
            });
  }

  /** The reply waits until a node has taken the options, or for BCAST until every primary has. */
  private static CompletableFuture<Void> start(
      ProxyCall call, List<String> options, @Nullable ProxySession redirect) {
    Dispatcher dispatcher = call.dispatcher();
    ClientTracking old = dispatcher.tracking();
    List<List<String>> all = new ArrayList<>(old == null ? List.of() : old.options());
    if (all.size() == MAX_CHANGES || dispatcher.isClosed()) {
      throw new CommandRefusal(
          "ERR a client may change its tracking at most " + MAX_CHANGES + " times");
    }
    if (all.isEmpty() || !all.getLast().equals(options)) {
      all.add(options);
    }
    var tracking = new ClientTracking(call.session(), all, redirect);
    dispatcher.setTracking(tracking);
    List<Integer> slots =
        tracking.hasMode("BCAST")
            ? call.backend().routes().shards().stream().map(shard -> shard.slots().next(0)).toList()
            : List.of(call.anySlot());
    return Futures.all(
            slots.stream()
                .map(slot -> dispatcher.ask(GETREDIR, slot, Effect.READ_OF_PRIMARY))
                .toList())
        .thenAccept(
            replies -> {
              Optional<Reply> error =
                  replies.stream().filter(ProxyTrackingCommands::isRefusal).findFirst();
              if (error.isPresent()) {
                dispatcher.setTracking(
                    old == null
                        ? null
                        : new ClientTracking(call.session(), old.options(), old.redirect()));
              }
              call.reply(out -> Frames.write(out, error.orElse(new Reply.Status("OK"))));
              ClientTracking now = dispatcher.tracking();
              if (now != null) {
                now.confirm();
                if (old != null) {
                  now.invalidateAll();
                }
              }
            });
  }

  /** A user need not have the right to the command that opened the connection. */
  private static boolean isRefusal(Reply reply) {
    return reply instanceof Reply.Failure(String error) && !error.contains("client|getredir");
  }

  private static void caching(ProxyCall call) {
    ClientTracking tracking = call.dispatcher().tracking();
    if (tracking == null) {
      throw new CommandRefusal(CommandErrors.CACHING_WITHOUT_TRACKING);
    }
    boolean yes = Arguments.yesOrNo(call.request(), 2);
    if (!tracking.hasMode(yes ? "OPTIN" : "OPTOUT")) {
      throw new CommandRefusal(CommandErrors.cachingInOtherMode(yes));
    }
    tracking.setCaching(call.bytes());
    call.reply(RespWriter::ok);
  }

  /** A node's answer, but for the ID, which is of one of the proxy's own connections. */
  private static void describe(ProxyCall call) {
    call.finish(
        call.dispatcher()
            .ask(call.bytes(), call.anySlot(), Effect.READ_OF_PRIMARY)
            .thenApply(ProxyCall::success)
            .thenAccept(
                reply ->
                    call.reply(
                        out -> {
                          List<Reply> flags = requireNonNull(reply.asMap().get("flags")).asList();
                          out.map(3);
                          out.bulk("flags");
                          out.set(flags.size());
                          flags.forEach(flag -> Frames.write(out, flag));
                          out.bulk("redirect");
                          out.integer(redirectId(call));
                          out.bulk("prefixes");
                          Frames.write(out, requireNonNull(reply.asMap().get("prefixes")));
                        })));
  }

  private static long redirectId(ProxyCall call) {
    ClientTracking tracking = call.dispatcher().tracking();
    return tracking == null ? -1 : tracking.redirectId();
  }
}
