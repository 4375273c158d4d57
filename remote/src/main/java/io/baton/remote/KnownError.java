package io.baton.remote;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import java.util.regex.Pattern;

/**
 * Errors that have no {@link ErrorCode} of their own on the wire. Redis, Valkey and released
 * versions of Baton tell them apart only by their text, and this is the one place that reads it.
 */
public enum KnownError {
  TOO_MANY_CLIENTS(ErrorCode.ERR, "max number of clients"),
  UNKNOWN_COMMAND(ErrorCode.ERR, "unknown command"),
  NO_ACL_FILE(ErrorCode.ERR, "not configured to use an ACL file"),
  NO_SUCH_KEY(ErrorCode.ERR, "no such key"),
  /** A function or its library is loaded already. */
  FUNCTION_EXISTS(ErrorCode.ERR, "already exists"),
  LIBRARY_NOT_FOUND(ErrorCode.ERR, "Library not found"),
  /** The user has logged in, but may not run PING. */
  PING_NOT_PERMITTED(ErrorCode.NOPERM, "'ping'"),
  /** A blocked command was given up, unrun, because its node became a replica. */
  UNBLOCKED_BY_DEMOTION(ErrorCode.UNBLOCKED, "state changed"),
  /** The target of a slot move has been told of this job before. */
  MOVE_NAME_USED(ErrorCode.ERR, "has been used"),
  /** A handover began, and failed for a reason other than a busy target. */
  HANDOVER_ROLLED_BACK(ErrorCode.ERR, "The handover was rolled back");

  private static final String DISCARDED = "Transaction discarded because of: ";

  /** A replica refuses a script's first write, so READONLY may name the script. */
  private static final Pattern REFUSAL =
      Pattern.compile(
          String.join(
              "|",
              "LOADING \\w+ is loading the dataset in memory",
              "MASTERDOWN Link with MASTER is down and \\S+ is set to 'no'\\.",
              "CLUSTERDOWN (Hash slot not served|The cluster is down( and only accepts read"
                  + " commands)?)",
              "TRYAGAIN Multiple keys request during rehashing of slot",
              "READONLY (You can't write against|Can not run script with write flag on)"
                  + " .*replica.*"));

  private final ErrorCode code;
  private final String text;

  KnownError(ErrorCode code, String text) {
    this.code = code;
    this.text = text;
  }

  public boolean matches(Reply reply) {
    return reply instanceof Reply.Failure error
        && error.code() == code
        && error.detail().contains(text);
  }

  /**
   * Whether these are the very words in which servers turn a command away. That tells their errors
   * from a script's on a node that does not {@linkplain ScriptErrors mark} those.
   */
  public static boolean isServersRefusal(Reply.Failure error) {
    return REFUSAL.matcher(error.message()).matches();
  }

  /** An error to one of Baton's own requests, as it is shown to an operator. */
  public static String explain(Reply.Failure error) {
    return UNKNOWN_COMMAND.matches(error)
        ? error.message().replaceFirst(", with args.*", "")
            + ". Baton needs that command: the server is too old for it, or rename-command hides it"
        : error.message();
  }

  /** The error for which a node refused EXEC, if this is such a refusal. Otherwise the same. */
  public static Reply.Failure causeOfAbort(Reply.Failure error) {
    return error.code() == ErrorCode.EXECABORT && error.detail().startsWith(DISCARDED)
        ? new Reply.Failure(error.detail().substring(DISCARDED.length()))
        : error;
  }

  /** The reply to an EXEC that is refused for this cause. */
  public static Reply.Failure abortedBy(Reply.Failure cause) {
    return ErrorCode.EXECABORT.reply(
        DISCARDED + (cause.code() == ErrorCode.ERR ? cause.detail() : cause.message()));
  }
}
