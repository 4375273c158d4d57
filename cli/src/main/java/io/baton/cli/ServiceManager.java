package io.baton.cli;

import io.baton.net.LocalDatagram;
import io.baton.node.config.ProcessDirectives.Supervisor;
import io.baton.server.SystemCalls;
import java.io.IOException;

/** What has started this server and waits to hear that it is ready, as {@code supervised} says. */
enum ServiceManager {
  NONE,
  SYSTEMD,
  UPSTART;

  private static final String NOTIFY_SOCKET = "NOTIFY_SOCKET";

  /** One counts only if it has left its sign in the environment. */
  static ServiceManager of(Supervisor wanted) {
    if ((wanted == Supervisor.UPSTART || wanted == Supervisor.AUTO)
        && System.getenv("UPSTART_JOB") != null) {
      return UPSTART;
    }
    if ((wanted == Supervisor.SYSTEMD || wanted == Supervisor.AUTO)
        && System.getenv(NOTIFY_SOCKET) != null) {
      return SYSTEMD;
    }
    return NONE;
  }

  void ready() {
    tell("STATUS=Ready to accept connections\nREADY=1\n", /* suspends= */ true);
  }

  void stopping() {
    tell("STOPPING=1\n", /* suspends= */ false);
  }

  /** Upstart's only message is that the process stops itself. */
  private void tell(String message, boolean suspends) {
    try {
      if (this == SYSTEMD) {
        LocalDatagram.send(System.getenv(NOTIFY_SOCKET), message);
      } else if (this == UPSTART && suspends) {
        SystemCalls.suspendProcess();
      }
    } catch (IOException e) {
      System.err.println("baton: cannot reach the service manager: " + e.getMessage());
    }
  }
}
