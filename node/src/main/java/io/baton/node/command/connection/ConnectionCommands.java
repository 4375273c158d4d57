package io.baton.node.command.connection;

import io.baton.node.access.ByteText;
import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Output.ReplyMode;
import io.baton.node.command.Options;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Database;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.Version;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.peer.Maintenance;
import io.baton.store.bytes.Slice;

/** Greeting the server, and choosing how a connection behaves. */
public final class ConnectionCommands {
  private final Settings settings;
  private final Users users;
  private final AclCheck aclCheck;
  private final ReplicationStream stream;

  public ConnectionCommands(
      Settings settings, Users users, AclCheck aclCheck, ReplicationStream stream) {
    this.settings = settings;
    this.users = users;
    this.aclCheck = aclCheck;
    this.stream = stream;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("ping", ConnectionCommands::ping)
        .add("echo", call -> call.reply().bulk(call.value(1)))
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
    if (Connection.of(call).onlyListens()) {
      call.reply().array(2);
      call.reply().bulk("pong");
      call.reply().bulk(call.count() == 2 ? call.value(1) : Slice.EMPTY);
    } else if (call.count() == 2) {
      call.reply().bulk(call.value(1));
    } else {
      call.reply().status("PONG");
    }
  }

  private static void select(Call call) {
    Database wanted = call.database(1);
    if (wanted.isWhole() && !Connection.of(call).has(Capability.DATABASES)) {
      throw new CommandException(
          "ERR DB index is out of range. Database "
              + wanted.index()
              + " is whole, so select it through baton proxy, or raise cluster-databases");
    }
    if (!call.mayBlock() && !wanted.sharesSlotsWith(call.database())) {
      throw new CommandException(
          "ERR A transaction or script cannot enter or leave a whole database");
    }
    call.session().select(wanted.index());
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
    reply.field(
        "server", settings.get(Directives.EXTENDED_REDIS_COMPATIBILITY) ? "redis" : "baton");
    reply.field("version", Version.REDIS);
    reply.field("proto", reply.isResp3() ? 3 : 2);
    reply.field("id", Connection.of(call).id());
    reply.field("mode", settings.isClustered() ? "cluster" : "standalone");
    reply.field("role", stream.isFollowing() ? "replica" : "master");
    reply.bulk("modules");
    reply.array(0);
  }

  private void applyHelloOptions(Call call) {
    int userPosition = 0;
    String name = Connection.of(call).labels().name;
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
    Connection.of(call).labels().name = name;
  }

  private static void requireAdmitted(Call call) {
    if (!Connection.of(call).login().isAdmitted()) {
      throw new CommandException(CommandErrors.HELLO_WITHOUT_LOGIN);
    }
  }

  private void auth(Call call) {
    if (call.count() > 3) {
      throw CommandException.syntax();
    }
    boolean named = call.count() == 3;
    if (!named && users.defaultUser().needsNoPassword()) {
      throw new CommandException(
          "ERR AUTH <password> called without any password configured for the default user."
              + " Are you sure your configuration is correct?");
    }
    logIn(call, named ? ByteText.of(call.arg(1).toArray()) : User.DEFAULT_NAME, call.count() - 1);
    call.reply().ok();
  }

  private void logIn(Call call, String user, int passwordPosition) {
    aclCheck.logIn(Connection.of(call), user, call.arg(passwordPosition).toArray());
  }

  private static void readFromReplica(Call call, boolean allowed) {
    Connection.of(call).setReadsFromReplica(allowed);
    call.reply().ok();
  }

  private void reset(Call call) {
    Connection.of(call).login().reset(users.defaultUser());
    Connection.of(call).leaveAllModes();
    if (Connection.of(call).output().replyMode() == ReplyMode.OFF) {
      Connection.of(call).output().setReplyMode(ReplyMode.ON);
    }
    Connection.of(call).labels().leavesKeysUntouched = false;
    Connection.of(call).labels().exemptFromEviction = false;
    Connection.of(call).labels().maintenance = Maintenance.Wish.NOTHING;
    call.session().select(0);
    Connection.of(call).setReadsFromReplica(false);
    Connection.of(call).labels().name = "";
    call.reply().useResp3(false);
    call.reply().status("RESET");
  }

  private static void quit(Call call) {
    call.reply().ok();
    Connection.of(call).close();
  }
}
