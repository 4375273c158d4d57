package io.baton.proxy.session;

import io.baton.protocol.Version;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.peer.Maintenance;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.SharedConnections;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.remote.Connection;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The commands on a client's own connection. AUTH, HELLO and SELECT take effect once a node has
 * accepted the new profile.
 */
final class SessionCommands {
  private static final byte[] PING = RespWriter.encode("PING");

  private SessionCommands() {}

  static void addTo(CommandBindings commands) {
    commands.add(Ordering.LOCAL, SessionCommands::ping, "ping");
    commands.add(Ordering.LOCAL, SessionCommands::acknowledge, "readonly");
    commands.add(Ordering.LOCAL, SessionCommands::acknowledge, "readwrite");
    commands.add(Ordering.LOCAL, SessionCommands::acknowledge, "client|capa");
    commands.add(Ordering.LOCAL, SessionCommands::role, "role");
    commands.add(
        Ordering.LOCAL,
        call -> call.reply(out -> out.integer(call.session().identity().id)),
        "client|id");
    commands.add(Ordering.LOCAL, SessionCommands::getName, "client|getname");
    commands.add(Ordering.LOCAL, SessionCommands::setName, "client|setname");
    commands.add(Ordering.LOCAL, SessionCommands::setInfo, "client|setinfo");
    commands.add(Ordering.LOCAL, SessionCommands::chooseNotices, "client|maint_notifications");
    commands.add(Ordering.LOCAL, SessionCommands::chooseDebugger, "script|debug");
    commands.add(Ordering.LOCAL, SessionCommands::quit, "quit");
    commands.add(Ordering.ALONE, SessionCommands::reset, "reset");
    commands.add(Ordering.ALONE, SessionCommands::auth, "auth");
    commands.add(Ordering.ALONE, SessionCommands::hello, "hello");
    commands.add(Ordering.ALONE, SessionCommands::select, "select");
  }

  /** The proxy chooses nodes and follows redirects itself, so these hints change nothing. */
  private static void acknowledge(ProxyCall call) {
    call.reply(RespWriter::ok);
  }

  private static void ping(ProxyCall call) {
    if (call.count() > 2) {
      throw new CommandRefusal(CommandErrors.wrongArity("ping"));
    }
    byte[] message = call.count() == 2 ? call.request().bytes(1) : new byte[0];
    call.reply(
        out -> {
          if (call.session().isResp2Subscriber()) {
            out.array(2);
            out.bulk("pong");
            out.bulk(message);
          } else if (call.count() == 2) {
            out.bulk(message);
          } else {
            out.status("PONG");
          }
        });
  }

  /** A gateway takes the proxy for a primary only while it can reach the nodes. */
  private static void role(ProxyCall call) {
    String lastError = call.backend().topology().lastError();
    if (call.backend().routes().shards().isEmpty()) {
      throw new CommandRefusal("CLUSTERDOWN The proxy cannot reach " + lastError);
    }
    call.reply(
        out -> {
          out.array(3);
          out.bulk("master");
          out.integer(0);
          out.array(0);
        });
  }

  private static void getName(ProxyCall call) {
    String name = call.session().identity().name;
    call.reply(name.isEmpty() ? RespWriter::nil : out -> out.bulk(name));
  }

  private static void setName(ProxyCall call) {
    call.session().identity().name = checkedName(call.request().text(2));
    call.reply(RespWriter::ok);
  }

  private static String checkedName(String name) {
    CommandRefusal.unlessNull(CommandErrors.forLabel(name, "Client names"));
    return name;
  }

  private static void setInfo(ProxyCall call) {
    Request request = call.request();
    if (!request.is(2, "LIB-NAME") && !request.is(2, "LIB-VER")) {
      throw new CommandRefusal("ERR Unrecognized option '" + request.text(2) + "'");
    }
    CommandRefusal.unlessNull(CommandErrors.forLabel(request.text(3), request.text(2)));
    if (request.is(2, "LIB-NAME")) {
      call.session().identity().libraryName = request.text(3);
    } else {
      call.session().identity().libraryVersion = request.text(3);
    }
    call.reply(RespWriter::ok);
  }

  private static void chooseNotices(ProxyCall call) {
    try {
      call.session().identity().maintenance =
          Maintenance.Wish.of(call.request(), call.dispatcher().profile().resp3());
    } catch (IllegalArgumentException e) {
      throw new CommandRefusal(String.valueOf(e.getMessage()));
    }
    call.reply(RespWriter::ok);
  }

  private static void chooseDebugger(ProxyCall call) {
    Request request = call.request();
    if (request.is(2, "YES") || request.is(2, "SYNC")) {
      call.session().identity().wantsDebugger = true;
      throw new CommandRefusal(CommandErrors.NO_DEBUGGER);
    }
    if (!request.is(2, "NO")) {
      throw new CommandRefusal(CommandErrors.UNKNOWN_DEBUG_MODE);
    }
    call.session().identity().wantsDebugger = false;
    call.reply(RespWriter::ok);
  }

  private static void quit(ProxyCall call) {
    call.reply(RespWriter::ok);
    call.session().endAfterReplies();
  }

  private static void reset(ProxyCall call) {
    call.session().leaveAllModes();
    call.session().identity().name = "";
    call.session().identity().wantsDebugger = false;
    call.session().identity().maintenance = Maintenance.Wish.NOTHING;
    call.dispatcher().setProfile(ConnectionProfile.ANONYMOUS);
    call.session().login().begin();
    call.reply(out -> out.status("RESET"));
  }

  private static void auth(ProxyCall call) {
    if (call.count() > 3) {
      throw new CommandRefusal("ERR syntax error");
    }
    adopt(
        call,
        call.dispatcher().profile().withCredentials(credentials(call, 1, call.count())),
        true,
        RespWriter::ok);
  }

  private static void select(ProxyCall call) {
    long database = Arguments.integer(call.request(), 1, Arguments.NOT_AN_INTEGER);
    adopt(call, call.dispatcher().profile().withDatabase(database), false, RespWriter::ok);
  }

  private static void hello(ProxyCall call) {
    Request request = call.request();
    ConnectionProfile profile = call.dispatcher().profile();
    if (call.count() > 1) {
      long protocol =
          Arguments.integer(request, 1, "ERR Protocol version is not an integer or out of range");
      if (protocol != 2 && protocol != 3) {
        throw new CommandRefusal("NOPROTO unsupported protocol version");
      }
      profile = profile.withResp3(protocol == 3);
    }
    String name = call.session().identity().name;
    boolean authenticates = false;
    for (int at = 2; at < call.count(); at += 2) {
      if (request.is(at, "AUTH") && at + 2 < call.count()) {
        profile = profile.withCredentials(credentials(call, ++at, at + 2));
        authenticates = true;
      } else if (request.is(at, "SETNAME") && at + 1 < call.count()) {
        name = checkedName(request.text(at + 1));
      } else {
        throw new CommandRefusal("ERR Syntax error in HELLO option '" + request.text(at) + "'");
      }
    }
    if (!authenticates && !call.session().login().isLoggedIn()) {
      throw new CommandRefusal(CommandErrors.HELLO_WITHOUT_LOGIN);
    }
    String chosenName = name;
    adopt(
        call,
        profile,
        authenticates,
        out -> {
          call.session().identity().name = chosenName;
          greet(out, call.session().identity().id);
        });
  }

  private static void greet(RespWriter out, long id) {
    out.map(7);
    Stream.of("server", "baton", "version", Version.REDIS, "proto").forEach(out::bulk);
    out.integer(out.isResp3() ? 3 : 2);
    out.bulk("id");
    out.integer(id);
    Stream.of("mode", "standalone", "role", "master", "modules").forEach(out::bulk);
    out.array(0);
  }

  private static List<String> credentials(ProxyCall call, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(at -> Arguments.exactText(call.request(), at))
        .toList();
  }

  /**
   * Tries a profile on a node, and switches the client to it. Credentials are tried on a new
   * connection, since a shared one may have logged in before they were revoked.
   */
  private static void adopt(
      ProxyCall call,
      ConnectionProfile wanted,
      boolean authenticates,
      Consumer<RespWriter> success) {
    ReplyQueue.Recipient onChecked =
        (bytes, offset, length) -> {
          // A user may well lack the right to PING.
          if (Frames.parse(bytes, offset, length) instanceof Reply.Failure error
              && !KnownError.PING_NOT_PERMITTED.matches(error)) {
            call.recipient().fail(error.message());
          } else {
            call.session().login().succeeded();
            call.session().changeProfile(wanted);
            call.reply(success);
          }
        };
    SharedConnections shared = call.backend().shared();
    call.dispatcher()
        .send(
            new RoutedRequest(
                call.dispatcher(),
                PING,
                call.backend().anySlot(),
                RoutedRequest.Effect.READ_OF_PRIMARY,
                onChecked) {
              @Override
              Connection connectionTo(Endpoint target) {
                return authenticates ? shared.single(target, wanted) : shared.of(wanted).to(target);
              }

              // The client stays as it was.
              @Override
              void refused(Reply.Failure error) {
                fail(error.message());
              }
            });
  }
}
