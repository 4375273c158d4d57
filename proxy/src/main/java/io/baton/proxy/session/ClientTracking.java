package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.Frames;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Handshake;
import io.baton.runtime.Endpoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Client-side caching. A client that tracks has two connections of its own to each primary that it
 * uses: one for its commands, and one to which the node redirects its invalidations. Whenever those
 * may be incomplete, it is told to drop all that it has cached.
 */
final class ClientTracking implements Backend.Watcher {
  private static final byte[] PING = RespWriter.encode("PING");
  private static final byte[] CLIENT_ID = RespWriter.encode("CLIENT", "ID");
  private static final Topic CHANNEL = new Topic("", "__redis__:invalidate");

  private final ProxySession session;
  private final Backend backend;
  private final List<List<String>> options;
  private final @Nullable ProxySession redirect;
  private final Map<Endpoint, Tracked> nodes = new LinkedHashMap<>();
  private byte @Nullable [] caching;
  private boolean confirmed;
  private boolean redirectBroken;

  /**
   * @param options those of each CLIENT TRACKING ON so far, without REDIRECT and with one byte in
   *     each character. The nodes judge them
   */
  ClientTracking(
      ProxySession session, List<List<String>> options, @Nullable ProxySession redirect) {
    this.session = session;
    this.backend = session.dispatcher().backend();
    this.options = options;
    this.redirect = redirect;
  }

  List<List<String>> options() {
    return options;
  }

  @Nullable ProxySession redirect() {
    return redirect;
  }

  /** 0 if it gets its invalidations itself. */
  long redirectId() {
    return redirect == null ? 0 : redirect.identity().id;
  }

  boolean hasMode(String mode) {
    return options.getLast().contains(mode);
  }

  /** Says that the client has been told that tracking is on. */
  void confirm() {
    confirmed = true;
    backend.watch(this);
  }

  /** The CLIENT CACHING for the next command, if there is one. */
  byte @Nullable [] caching() {
    return caching;
  }

  void setCaching(byte[] request) {
    caching = request;
  }

  void started(CommandSpec command) {
    if (!command.name().startsWith("client|")) {
      caching = null;
    }
  }

  /** Whether {@link #connectionTo} may be called. If not, that is being prepared. */
  boolean isReady(Endpoint node) {
    return nodes.computeIfAbsent(node, Tracked::new).handshake != null;
  }

  Connection connectionTo(Endpoint node) {
    return requireNonNull(nodes.get(node)).commands();
  }

  /** For another profile. Only while nothing is under way. */
  void reconnect() {
    disconnect();
    invalidateAll();
  }

  void close() {
    backend.unwatch(this);
    disconnect();
  }

  void invalidateAll() {
    invalidate(new Reply.Nil());
  }

  @Override
  public void rerouted() {
    invalidateAll();
  }

  @Override
  public void timePassed(long millis) {
    List.copyOf(nodes.values()).forEach(node -> node.timePassed(millis));
    if (hasMode("BCAST")) {
      backend
          .routes()
          .shards()
          .forEach(shard -> nodes.computeIfAbsent(shard.primary(), Tracked::new));
    }
  }

  private void disconnect() {
    nodes.values().forEach(Tracked::close);
    nodes.clear();
  }

  private void invalidate(Reply keys) {
    if (!confirmed) {
      return;
    }
    if (redirect == null) {
      deliver(session, keys);
      return;
    }
    ProxySession target = redirect;
    target
        .owner()
        .backend()
        .environment()
        .executor()
        .execute(
            () -> {
              if (target.isClosed()) {
                backend.environment().executor().execute(this::noteBrokenRedirect);
              } else {
                deliver(target, keys);
              }
            });
  }

  private void noteBrokenRedirect() {
    if (!redirectBroken && session.dispatcher().profile().resp3()) {
      send(
          session,
          out -> {
            out.push(2);
            out.bulk("tracking-redir-broken");
            out.integer(redirectId());
          });
    }
    redirectBroken = true;
  }

  private static void deliver(ProxySession target, Reply keys) {
    boolean resp3 = target.dispatcher().profile().resp3();
    if (resp3 || target.topics().contains(CHANNEL)) {
      List<String> head = resp3 ? List.of("invalidate") : List.of("message", CHANNEL.name());
      send(
          target,
          out -> {
            out.push(head.size() + 1);
            head.forEach(out::bulk);
            Frames.write(out, keys);
          });
    }
  }

  /** A reply that is still owed may have the old value, and so must come first. */
  private static void send(ProxySession target, Consumer<RespWriter> message) {
    byte[] frame = Frames.of(target.dispatcher().profile().resp3(), message);
    if (target.isBlocked()) {
      target.replies().push(frame);
    } else {
      target.replies().reserve().take(frame);
    }
  }

  /** The two connections to one node. Neither outlives the other. */
  private final class Tracked implements Connection.Listener {
    private final Connection invalidations;
    private @Nullable Handshake handshake;
    private @Nullable Connection commands;

    Tracked(Endpoint node) {
      invalidations =
          backend.connect(node, session.dispatcher().profile().withResp3(true).handshake(), this);
      invalidations.call(CLIENT_ID, this::redirectTo, _ -> {});
    }

    @Override
    public void pushed(byte[] bytes, int offset, int length) {
      List<Reply> push = Frames.parse(bytes, offset, length).asList();
      if (push.getFirst().asText().equals("invalidate")) {
        invalidate(push.getLast());
      }
    }

    @Override
    public void failed(ConnectionFailure failure) {
      if (handshake == null && failure instanceof ConnectionFailure.Rejected rejected) {
        redirectTo(rejected.error());
      } else if (nodes.remove(invalidations.node(), this)) {
        invalidations.close();
        if (commands != null) {
          commands.abort("its invalidations are lost: " + failure.reason());
          invalidateAll();
        }
      }
    }

    void timePassed(long millis) {
      invalidations.timePassed(millis, backend.timeoutMillis());
      if (commands != null) {
        commands.timePassed(millis, backend.timeoutMillis());
      }
    }

    void close() {
      invalidations.close();
      if (commands != null) {
        commands.close();
      }
    }

    /** It is opened for a request, so that the request gets the node's refusal, if any. */
    Connection commands() {
      if (commands == null) {
        commands = backend.connect(invalidations.node(), requireNonNull(handshake), this);
      }
      return commands;
    }

    /** If the node gave no ID, the handshake fails in the same way, and at the latest on ID 0. */
    private void redirectTo(Reply id) {
      Handshake steps = session.dispatcher().profile().handshake();
      if (id instanceof Reply.Failure) {
        steps = steps.then(CLIENT_ID);
      }
      for (List<String> given : options) {
        Stream<String> words =
            Stream.of(
                "CLIENT",
                "TRACKING",
                "ON",
                "REDIRECT",
                id instanceof Reply.Int ? id.asText() : "0");
        steps =
            steps.then(
                RespWriter.encode(
                    Stream.concat(words, given.stream())
                        .map(word -> word.getBytes(ISO_8859_1))
                        .toList()));
      }
      handshake = steps;
      if (confirmed && hasMode("BCAST")) {
        // What changed there until now was not announced.
        commands().call(PING, _ -> invalidateAll(), _ -> {});
      }
    }
  }
}
