package io.baton.node.command.connection;

import io.baton.node.Node;
import io.baton.node.access.ByteText;
import io.baton.node.access.User;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Output.ReplyMode;
import io.baton.node.command.Options;
import io.baton.protocol.Version;

/** Greeting the server, and choosing how a connection behaves. */
public final class ConnectionCommands {
  private final Node node;

  public ConnectionCommands(Node node) {
    this.node = node;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("ping", ConnectionCommands::ping)
        .add("echo", call -> call.reply().bulk(call.arg(1)))
        .add("select", ConnectionCommands::select)
        .add("hello", this::hello)
        .add("auth", this::auth)
        .add("readonly", call -> readFromReplica(call, true))
        .add("readwrite", call -> readFromReplica(call, false))
        .add("reset", this::reset)
        .add("quit", ConnectionCommands::quit);
  }

  private static void ping(Call call) {
    if (call.count() > 2) {
      throw CommandException.wrongArity("ping");
    }
    if (call.connection().onlyListens()) {
      call.reply().array(2);
      call.reply().bulk("pong");
      call.reply().bulk(call.count() == 2 ? call.arg(1).toArray() : new byte[0]);
    } else if (call.count() == 2) {
      call.reply().bulk(call.arg(1));
    } else {
      call.reply().status("PONG");
    }
  }

  private static void select(Call call) {
    call.session().select(call.database(1).index());
    call.reply().ok();
  }

  private void hello(Call call) {
    if (call.count() > 1) {
      long protocol = call.integer(1, "ERR Protocol version is not an integer or out of range");
      if (protocol != 2 && protocol != 3) {
        throw new CommandException("NOPROTO unsupported protocol version");
      }
      applyHelloOptions(call);
      call.reply().useResp3(protocol == 3);
    } else {
      requireAdmitted(call);
    }
    Replies reply = call.reply();
    reply.map(7);
    reply.field("server", "baton");
    reply.field("version", Version.REDIS);
    reply.field("proto", reply.isResp3() ? 3 : 2);
    reply.field("id", call.connection().id());
    reply.field("mode", node.isClustered() ? "cluster" : "standalone");
    reply.field("role", node.replication().isReplica() ? "replica" : "master");
    reply.bulk("modules");
    reply.array(0);
  }

  private void applyHelloOptions(Call call) {
    int userPosition = 0;
    String name = call.connection().labels().name;
    Options options = new Options(call, 2);
    while (options.hasNext()) {
      if (options.take("AUTH", 2)) {
        userPosition = options.next();
        options.next();
      } else if (options.take("SETNAME", 1)) {
        name = ClientCommands.checkedName(options.nextText());
      } else {
        throw new CommandException("ERR Syntax error in HELLO option '" + options.nextText() + "'");
      }
    }
    if (userPosition > 0) {
      logIn(call, ByteText.of(call.arg(userPosition).toArray()), userPosition + 1);
    }
    requireAdmitted(call);
    call.connection().labels().name = name;
  }

  private static void requireAdmitted(Call call) {
    if (!call.connection().login().isAdmitted()) {
      throw new CommandException(
          "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
              + " <proto> AUTH <user> <pass> option can be used to authenticate the client and"
              + " select the RESP protocol version at the same time");
    }
  }

  private void auth(Call call) {
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    boolean named = call.count() == 3;
    if (!named && node.users().defaultUser().needsNoPassword()) {
      throw new CommandException(
          "ERR AUTH <password> called without any password configured for the default user."
              + " Are you sure your configuration is correct?");
    }
    logIn(call, named ? ByteText.of(call.arg(1).toArray()) : User.DEFAULT_NAME, call.count() - 1);
    call.reply().ok();
  }

  private void logIn(Call call, String user, int passwordPosition) {
    node.gate().logIn(call.connection(), user, call.arg(passwordPosition).toArray());
  }

  private static void readFromReplica(Call call, boolean allowed) {
    call.connection().setReadsFromReplica(allowed);
    call.reply().ok();
  }

  private void reset(Call call) {
    call.connection().login().reset(node.users().defaultUser());
    call.connection().leaveAllModes();
    if (call.connection().output().replyMode() == ReplyMode.OFF) {
      call.connection().output().setReplyMode(ReplyMode.ON);
    }
    call.connection().labels().leavesKeysUntouched = false;
    call.connection().labels().exemptFromEviction = false;
    call.session().select(0);
    call.connection().setReadsFromReplica(false);
    call.connection().labels().name = "";
    call.reply().useResp3(false);
    call.reply().status("RESET");
  }

  private static void quit(Call call) {
    call.reply().ok();
    call.connection().close();
  }
}
