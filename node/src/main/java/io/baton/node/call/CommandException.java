package io.baton.node.call;

import io.baton.protocol.command.CommandErrors;
import java.util.Locale;

/** Ends a command with an error reply. A handler throws it before it changes or writes anything. */
public final class CommandException extends RuntimeException {
  public static final String NOT_AN_INTEGER = "ERR value is not an integer or out of range";

  private final boolean counted;
  private final String sent;

  /** The reply starts with its code, such as {@code ERR}. */
  public CommandException(String reply) {
    this(reply, false);
  }

  /** For a script, which may fail with the error of a command that it called. */
  public CommandException(String reply, boolean counted) {
    this(reply, counted, reply);
  }

  private CommandException(String reply, boolean counted, String sent) {
    super(reply, null, false, false);
    this.counted = counted;
    this.sent = sent;
  }

  /** The same error for the statistics, but with another text for the client. */
  public CommandException sentAs(String text) {
    return new CommandException(reply(), counted, text);
  }

  public String sent() {
    return sent;
  }

  /** Whether the statistics have this error already. */
  public boolean isCounted() {
    return counted;
  }

  public static CommandException syntax() {
    return new CommandException("ERR syntax error");
  }

  public static CommandException wrongArity(String command) {
    return new CommandException(CommandErrors.wrongArity(command));
  }

  /** For a subcommand with more arguments than it takes. */
  public static CommandException subcommandSyntax(Call call) {
    return new CommandException(
        "ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
            .formatted(call.text(1), call.text(0).toUpperCase(Locale.ROOT)));
  }

  public String reply() {
    return String.valueOf(getMessage());
  }
}
