package io.baton.cli;

import io.baton.net.LocalDatagram;
import io.baton.node.config.ProcessDirectives.Supervisor;
import io.baton.node.role.Readiness;
import io.baton.server.BatonServer;
import io.baton.server.SystemCalls;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** What has started this process, and waits to hear that it is ready. */
enum ServiceManager {
  NONE,
  SYSTEMD,
  UPSTART;

  private static final String NOTIFY_SOCKET = "NOTIFY_SOCKET";
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
  private static final Duration EXTENSION = Duration.ofMinutes(1);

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

  /** For the programs that have no directive {@code supervised}. */
  static ServiceManager systemdIfAny() {
    return of(Supervisor.SYSTEMD);
  }

  /**
   * Tells systemd once a node is ready, however long that takes. A cluster that is down does not
   * hold it up, since that may be waiting for nodes which are started after this one.
   */
  void follow(BatonServer server) {
    if (this == SYSTEMD) {
      Thread.ofPlatform().daemon().name("baton-notify").start(() -> awaitReadiness(server));
    }
  }

  private void awaitReadiness(BatonServer server) {
    try {
      for (Optional<Readiness.State> state = server.readiness();
          state.isPresent();
          state = server.readiness()) {
        if (state.get() == Readiness.State.READY || state.get() == Readiness.State.DOWN) {
          ready();
          return;
        }
        tell(
            "STATUS=%s\nEXTEND_TIMEOUT_USEC=%s\n"
                .formatted(state.get().label(), EXTENSION.toNanos() / 1000),
            /* suspends= */ false);
        Thread.sleep(POLL_INTERVAL);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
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
