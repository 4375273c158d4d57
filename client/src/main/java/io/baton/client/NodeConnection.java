package io.baton.client;

import io.valkey.Connection;
import io.valkey.HostAndPort;
import io.valkey.JedisClientConfig;
import io.valkey.Protocol;
import io.valkey.exceptions.JedisDataException;
import io.valkey.exceptions.JedisRedirectionException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection that tells a script's own errors from the node's, and reports the latter. */
final class NodeConnection extends Connection {
  private static final String CAPABILITY = "baton-script-errors";
  private static final String MARK = "SCRIPTERROR ";

  /** How a server that marks nothing turns a script away. Redirects are checked apart. */
  private static final Pattern REFUSAL =
      Pattern.compile(
          "LOADING \\w+ is loading the dataset in memory|MASTERDOWN Link with MASTER is down"
              + " .*|READONLY (You can't write against|Can not run script with write flag on)"
              + " .*replica.*");

  private static final Set<String> SCRIPT_COMMANDS = Set.of("EVAL", "EVALSHA", "FCALL");

  // The superclass's constructor already sends and reads, before these are set.
  private @Nullable Consumer<JedisDataException> listener;
  private boolean marks;

  NodeConnection(
      HostAndPort address, JedisClientConfig config, Consumer<JedisDataException> listener) {
    super(address, config);
    try {
      sendCommand(Protocol.Command.CLIENT, "CAPA", CAPABILITY);
      marks = getStatusCodeReply().contains(CAPABILITY);
    } catch (JedisDataException e) {
      // An older server, or a user without the right.
    }
    this.listener = listener;
  }

  /** Whether an error in reply to a command is that of a script which has run. */
  boolean isFromScript(String command, JedisDataException error) {
    return error instanceof ScriptError
        || (!marks
            && SCRIPT_COMMANDS.contains(command)
            && !(error instanceof JedisRedirectionException)
            && !REFUSAL.matcher(String.valueOf(error.getMessage())).matches());
  }

  @Override
  protected Object readProtocolWithCheckingBroken() {
    try {
      return super.readProtocolWithCheckingBroken();
    } catch (JedisDataException e) {
      String message = String.valueOf(e.getMessage());
      if (marks && message.startsWith(MARK)) {
        throw new ScriptError(message.substring(MARK.length()));
      }
      if (listener != null) {
        listener.accept(e);
      }
      throw e;
    }
  }
}
