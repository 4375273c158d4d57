package io.baton.node.dispatch;

import static java.util.Objects.requireNonNull;

import io.baton.node.access.Denial;
import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** Lets clients log in, and refuses what their users may not do. */
public final class AclCheck {
  private final Users users;
  private final DenialLog denials;

  /** Where a command was denied. */
  public enum Context {
    TOPLEVEL,
    MULTI,
    LUA
  }

  public AclCheck(Users users, DenialLog denials) {
    this.users = users;
    this.denials = denials;
  }

  public DenialLog log() {
    return denials;
  }

  public void logIn(Connection client, String name, byte[] password) {
    User user = users.named(name);
    if (user == null || !user.accepts(password)) {
      denials.add(new Denial(Denial.Reason.AUTH, "AUTH"), contextOf(client), name, client);
      throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
    }
    client.login().prove(user, password);
  }

  /**
   * Comes before all else, so that an unauthenticated client does not even learn which commands
   * there are.
   */
  public void requireLogin(Call call) {
    Command command = call.command();
    if (!Connection.of(call).login().isAdmitted()
        && (command == null || !command.spec().has(CommandFlag.NO_AUTH))) {
      throw new CommandException("NOAUTH Authentication required.");
    }
  }

  /** For a command as it arrives. */
  public void admit(Call call, CommandSpec spec) {
    Denial denial = check(call, spec);
    if (denial != null) {
      throw refusal(call, denial, contextOf(Connection.of(call)), "NOPERM ");
    }
  }

  /** For a command that was admitted when it was queued. */
  public void admitAgain(Call call, CommandSpec spec) {
    Denial denial = check(call, spec);
    if (denial != null) {
      record(call, denial, Context.MULTI);
      String lacking =
          switch (denial.reason()) {
            case KEY -> "touch the specified keys";
            case CHANNEL -> "access one of the channels used as arguments";
            case DATABASE -> "access the database";
            case COMMAND, AUTH -> "execute the command or subcommand";
          };
      throw new CommandException(
          "NOPERM ACLs rules changed between the moment the transaction was accumulated and the"
              + " EXEC call. This command is no longer allowed for the following reason: no"
              + " permission to "
              + lacking);
    }
  }

  public void admitFromScript(Call call, CommandSpec spec) {
    Denial denial = check(call, spec);
    if (denial != null) {
      throw refusal(call, denial, Context.LUA, "ERR ACL failure in script: ");
    }
  }

  /** Null if the call's user may run it. */
  public @Nullable Denial check(Call call, CommandSpec spec) {
    return Connection.of(call).login().user().check(spec, call.request(), call.database().index());
  }

  private CommandException refusal(Call call, Denial denial, Context context, String prefix) {
    record(call, denial, context);
    return new CommandException(prefix + denial.brief(Connection.of(call).login().user()));
  }

  private void record(Call call, Denial denial, Context context) {
    if (context == Context.TOPLEVEL) {
      // The entry describes the client as CLIENT LIST does, with its latest command.
      Connection.of(call).starting(requireNonNull(call.command()));
    }
    denials.add(denial, context, Connection.of(call).login().user().name(), Connection.of(call));
  }

  private static Context contextOf(Connection client) {
    return client.transaction() == null ? Context.TOPLEVEL : Context.MULTI;
  }
}
