package io.baton.remote.blocking;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.remote.KnownError;
import io.baton.runtime.Endpoint;
import java.io.IOException;

/** A node answered a command that had to succeed with an error. */
public final class ErrorReplyException extends IOException {
  private final ErrorCode code;

  /** {@code command} is shown to the user, and so must not hold a password. */
  public ErrorReplyException(Endpoint node, String command, Reply.Failure error) {
    super(node + " refused " + command + ": " + KnownError.explain(error));
    this.code = error.code();
  }

  public ErrorCode code() {
    return code;
  }
}
