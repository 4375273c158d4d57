package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.ProxySupport;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.Upstream;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.runtime.Endpoint;
import java.io.ByteArrayOutputStream;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A client's MULTI and WATCH. The proxy queues the commands itself, and sends them with EXEC in one
 * piece, so a redirect can be followed. Only WATCH needs a private connection.
 */
final class Transaction {
  private static final byte[] MULTI = RespWriter.encode("MULTI");
  private static final byte[] EXEC = RespWriter.encode("EXEC");
  private static final int MAX_QUEUED_BYTES = 1 << 30;

  /** Commands without keys that mean the same on any connection to any node of a cluster. */
  private static final Pattern HARMLESS =
      Pattern.compile("ping|echo|time|publish|unwatch|command.*|.*\\|help");

  private static final Pattern ON_THE_CONNECTION =
      Pattern.compile("select|auth|hello|read(only|write)|role|client.*|[ps]?(un)?subscribe");

  private final ProxySession session;
  private final PrivateConnection watchLink;
  private @Nullable ByteArrayOutputStream queued;
  private int queuedCount;
  private int slot = Call.NO_SLOT;
  private boolean aborted;
  private boolean watching;

  /** Whether the watches are gone with their connection, so that nothing may run. */
  private boolean watchLost;

  Transaction(ProxySession session) {
    this.session = session;
    this.watchLink = new PrivateConnection(session.dispatcher().backend(), /* mayBlock= */ false);
  }

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.LOCAL, call -> call.session().transaction().begin(call), "multi");
    commands.add(Ordering.LOCAL, call -> call.session().transaction().discard(call), "discard");
    commands.add(Ordering.LOCAL, call -> call.session().transaction().unwatch(call), "unwatch");
    commands.add(Ordering.ALONE, call -> call.session().transaction().watch(call), "watch");
    commands.add(Ordering.ALONE, call -> call.session().transaction().execute(call), "exec");
  }

  /** Whether the client is between WATCH or MULTI and its EXEC. */
  boolean isOpen() {
    return watching || queued != null;
  }

  void profileChanged(ConnectionProfile profile) {
    if (watching) {
      watchLink.change(profile);
    }
  }

  boolean queues(CommandSpec spec) {
    return queued != null && (!spec.has(CommandFlag.NO_QUEUE) || spec.has(CommandFlag.NO_MULTI));
  }

  void queue(Call call) {
    CommandSpec spec = call.spec();
    if (spec.has(CommandFlag.NO_MULTI)) {
      throw new CommandRefusal(CommandErrors.notInTransaction(spec));
    }
    ProxySupport.refusal(spec)
        .ifPresent(
            cause -> {
              throw CommandRefusal.ofProxy(spec, cause);
            });
    if (ON_THE_CONNECTION.matcher(spec.name()).matches()) {
      throw CommandRefusal.ofProxy(spec, "a transaction runs on a connection that clients share");
    }
    if (spec.keys().isEmpty()
        && call.backend().routes().isClustered()
        && !HARMLESS.matcher(spec.name()).matches()) {
      throw CommandRefusal.ofProxy(
          spec, "a transaction runs on one shard, and this needs them all");
    }
    byte[] request = call.bytes();
    if (requireNonNull(queued).size() > MAX_QUEUED_BYTES - request.length) {
      throw new CommandRefusal("ERR a transaction may have " + MAX_QUEUED_BYTES + " bytes");
    }
    slot = call.slotSharedWith(slot);
    queued.writeBytes(request);
    queuedCount++;
    call.reply(out -> out.status("QUEUED"));
  }

  /** A refusal while queueing dooms the transaction, and a refusal of EXEC ends it. */
  String spoil(Request request, String error) {
    if (!request.is(0, "EXEC")) {
      aborted |= queued != null;
      return error;
    }
    end();
    return "EXECABORT Transaction discarded because of: " + error.replaceFirst("^ERR ", "");
  }

  void end() {
    queued = null;
    queuedCount = 0;
    slot = Call.NO_SLOT;
    aborted = false;
    watching = false;
    watchLost = false;
    watchLink.release();
  }

  void close() {
    end();
    watchLink.close();
  }

  private void begin(Call call) {
    queued = new ByteArrayOutputStream();
    queued.writeBytes(MULTI);
    call.reply(RespWriter::ok);
  }

  private void discard(Call call) {
    if (queued == null) {
      call.recipient().fail("ERR DISCARD without MULTI");
    } else {
      unwatch(call);
    }
  }

  private void unwatch(Call call) {
    end();
    call.reply(RespWriter::ok);
  }

  private void watch(Call call) {
    slot = call.slotSharedWith(slot);
    boolean further = watching;
    watching = true;
    call.dispatcher()
        .send(
            new RoutedRequest(
                call.dispatcher(), call.bytes(), slot, Effect.READ_OF_PRIMARY, call.recipient()) {
              @Override
              Upstream upstreamTo(Endpoint target, ConnectionProfile profile) {
                watchLost |= further && !watchLink.leadsTo(target, profile);
                return watchLink.to(target, profile);
              }
            });
  }

  private void execute(Call call) {
    if (queued == null) {
      call.recipient().fail("ERR EXEC without MULTI");
      return;
    }
    Dispatcher dispatcher = call.dispatcher();
    int target = Math.max(slot, 0);
    if (aborted) {
      end();
      call.recipient().fail("EXECABORT Transaction discarded because of previous errors.");
    } else if (watchLost
        || (watching
            && !watchLink.leadsTo(
                call.backend().routes().primaryOf(target), dispatcher.profile()))) {
      end();
      call.reply(RespWriter::nilArray);
    } else {
      queued.writeBytes(EXEC);
      ReplyQueue.Recipient result =
          (bytes, offset, length) -> {
            end();
            call.recipient().take(bytes, offset, length);
          };
      dispatcher.send(
          watching
              ? new Watched(queued.toByteArray(), target, result)
              : new RoutedRequest(
                  dispatcher, queued.toByteArray(), 1 + queuedCount, target, Effect.WRITE, result));
    }
  }

  /** Watches do not follow their slot, so a redirect ends this as a changed key would. */
  private final class Watched extends RoutedRequest {
    Watched(byte[] commands, int slot, ReplyQueue.Recipient result) {
      super(session.dispatcher(), commands, 1 + queuedCount, slot, Effect.WRITE, result);
    }

    @Override
    Upstream upstreamTo(Endpoint target, ConnectionProfile profile) {
      return watchLink.to(target, profile);
    }

    @Override
    void retry(String error) {
      Dispatcher dispatcher = session.dispatcher();
      dispatcher.ended(this);
      var _ =
          dispatcher
              .backend()
              .topology()
              .refresh()
              .thenRun(
                  () ->
                      recipient.take(
                          Frames.of(dispatcher.profile().resp3(), RespWriter::nilArray)));
    }
  }
}
