package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import io.baton.remote.Connection;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A client's MULTI and WATCH. The proxy queues the commands itself, and sends them with EXEC in one
 * piece, so a redirect can be followed. Only WATCH needs a private connection.
 */
final class ProxyTransaction {
  private static final byte[] MULTI = RespWriter.encode("MULTI");
  private static final byte[] EXEC = RespWriter.encode("EXEC");
  private static final int MAX_QUEUED_BYTES = 1 << 30;

  private final ProxySession session;
  private final PrivateConnection watchConnection;
  private @Nullable ByteArrayOutputStream queued;
  private int queuedCount;
  private int slot = ProxyCall.NO_SLOT;
  private boolean aborted;
  private boolean watching;

  /** Whether the watches are gone with their connection, so that nothing may run. */
  private boolean watchLost;

  ProxyTransaction(ProxySession session) {
    this.session = session;
    this.watchConnection =
        new PrivateConnection(session.dispatcher().backend(), /* mayBlock= */ false);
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
      watchConnection.change(profile);
    }
  }

  boolean queues(CommandSpec spec) {
    return queued != null && (!spec.has(CommandFlag.NO_QUEUE) || spec.has(CommandFlag.NO_MULTI));
  }

  void queue(ProxyCall call) {
    CommandSpec spec = call.spec();
    if (spec.has(CommandFlag.NO_MULTI)) {
      throw new CommandRefusal(CommandErrors.notInTransaction(spec));
    }
    switch (inMulti(spec)) {
      case ALWAYS -> {}
      case IF_STANDALONE -> {
        if (call.backend().routes().isClustered()
            && !call.staysInWholeDatabase()
            && !asksAnyNodeOfWhole(call)) {
          throw CommandRefusal.ofProxy(
              spec, "a transaction runs on one shard, and this needs them all");
        }
      }
      case NEVER ->
          throw CommandRefusal.ofProxy(
              spec,
              spec.proxy() instanceof ProxyPolicy.Refused(String reason)
                  ? reason
                  : "a transaction runs on a connection that clients share");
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

  private static boolean asksAnyNodeOfWhole(ProxyCall call) {
    return call.dispatcher().wholeSlot() != ProxyCall.NO_SLOT
        && call.spec().proxy() instanceof ProxyPolicy.AnyNode
        && !call.spec().has(CommandFlag.PUBSUB);
  }

  private static InMulti inMulti(CommandSpec spec) {
    return switch (spec.proxy()) {
      case ProxyPolicy.ByKey _, ProxyPolicy.Split _, ProxyPolicy.Blocking _ -> InMulti.ALWAYS;
      case ProxyPolicy.AllShards _, ProxyPolicy.AllKeys _ -> InMulti.IF_STANDALONE;
      case ProxyPolicy.AnyNode policy -> policy.inMulti();
      case ProxyPolicy.Emulated policy -> policy.inMulti();
      case ProxyPolicy.Refused _ -> InMulti.NEVER;
    };
  }

  /** A refusal while queueing aborts the transaction, and a refusal of EXEC ends it. */
  String onRefusal(Request request, String error) {
    if (!request.is(0, "EXEC")) {
      aborted |= queued != null;
      return error;
    }
    end();
    return KnownError.abortedBy(new Reply.Failure(error)).message();
  }

  /** -1 outside MULTI. */
  int queuedCount() {
    return queued == null ? -1 : queuedCount;
  }

  long queuedBytes() {
    return queued == null ? 0 : queued.size();
  }

  void end() {
    queued = null;
    queuedCount = 0;
    slot = ProxyCall.NO_SLOT;
    aborted = false;
    watching = false;
    watchLost = false;
    watchConnection.release();
  }

  void close() {
    end();
    watchConnection.close();
  }

  private void begin(ProxyCall call) {
    queued = new ByteArrayOutputStream();
    queued.writeBytes(MULTI);
    call.reply(RespWriter::ok);
  }

  private void discard(ProxyCall call) {
    if (queued == null) {
      call.recipient().fail("ERR DISCARD without MULTI");
    } else {
      unwatch(call);
    }
  }

  private void unwatch(ProxyCall call) {
    end();
    call.reply(RespWriter::ok);
  }

  private void watch(ProxyCall call) {
    slot = call.slotSharedWith(slot);
    boolean further = watching;
    watching = true;
    call.dispatcher()
        .send(
            new RoutedRequest(
                call.dispatcher(), call.bytes(), slot, Effect.READ_OF_PRIMARY, call.recipient()) {
              @Override
              Connection connectionTo(Endpoint target) {
                ConnectionProfile profile = call.dispatcher().profile();
                watchLost |= further && !watchConnection.leadsTo(target, profile);
                return watchConnection.to(target, profile);
              }
            });
  }

  private void execute(ProxyCall call) {
    if (queued == null) {
      call.recipient().fail("ERR EXEC without MULTI");
      return;
    }
    Dispatcher dispatcher = call.dispatcher();
    int target = slot == ProxyCall.NO_SLOT ? call.anySlot() : slot;
    if (aborted) {
      end();
      call.recipient().fail("EXECABORT Transaction discarded because of previous errors.");
    } else if (watchLost
        || (watching
            && !watchConnection.leadsTo(
                call.backend().routes().primaryOf(target), dispatcher.profile()))) {
      end();
      call.reply(RespWriter::nilArray);
    } else {
      queued.writeBytes(EXEC);
      ReplyQueue.Recipient result =
          (bytes, offset, length) -> {
            boolean untracked = watching;
            end();
            call.recipient().take(bytes, offset, length);
            ClientTracking tracking = dispatcher.tracking();
            if (untracked && tracking != null) {
              // It ran on the connection of the watches, where no node notes what is read.
              tracking.invalidateAll();
            }
          };
      byte[] commands = queued.toByteArray();
      queued = null;
      dispatcher.send(
          watching
              ? new Watched(commands, target, result)
              : new RoutedRequest(
                  dispatcher, commands, 1 + queuedCount, target, Effect.WRITE, result));
    }
  }

  /**
   * An EXEC after WATCH. Watches do not move with their slot, so a redirect aborts it with a nil
   * reply, as a changed key would.
   */
  private final class Watched extends RoutedRequest {
    Watched(byte[] commands, int slot, ReplyQueue.Recipient result) {
      super(session.dispatcher(), commands, 1 + queuedCount, slot, Effect.WRITE, result);
    }

    @Override
    Connection connectionTo(Endpoint target) {
      return watchConnection.to(target, session.dispatcher().profile());
    }

    @Override
    void retry(Reply.Failure error) {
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
