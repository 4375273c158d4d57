package io.baton.proxy.session;

import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.proxy.admission.DefaultUserProbe;
import io.baton.proxy.admission.DefaultUserProbe.Verdict;
import io.baton.proxy.backend.Backend;
import org.jspecify.annotations.Nullable;

/**
 * Whether a client may send commands. A shared connection may have logged in under rules that no
 * longer hold, so a client without credentials is let in only if a node would let it in now.
 */
final class ProxyLogin {
  private static final long RETRY_MILLIS = 100;

  private final ProxySession session;
  private final DefaultUserProbe probe;
  private final Backend backend;
  private boolean loggedIn;
  private boolean asking;

  /** Whether a node has said that protected mode admits it. */
  private boolean screened;

  /** Null once a refusal has used it up: the password may be gone by the next command. */
  private @Nullable Verdict verdict;

  ProxyLogin(ProxySession session, DefaultUserProbe probe, Backend backend) {
    this.session = session;
    this.probe = probe;
    this.backend = backend;
  }

  /** Makes it a new client's. */
  void begin() {
    loggedIn = false;
    verdict = null;
    ask();
  }

  boolean isLoggedIn() {
    return loggedIn;
  }

  boolean needsPassword() {
    return !loggedIn && screened && !asking;
  }

  /** Says that a node has taken its credentials. */
  void succeeded() {
    loggedIn = true;
  }

  /** Whether {@link #admit} can tell now. If not, the session is woken when it can. */
  boolean isDecidedFor(CommandSpec spec) {
    if (loggedIn || verdict != null || isOpenToAll(spec)) {
      return true;
    }
    ask();
    return false;
  }

  void admit(CommandSpec spec) {
    if (loggedIn || isOpenToAll(spec)) {
      return;
    }
    boolean unknown = verdict == Verdict.UNKNOWN;
    verdict = null;
    if (unknown && !spec.name().equals("ping")) {
      throw new CommandRefusal(
          "CLUSTERDOWN The proxy has not reached a node yet; its last try was "
              + backend.topology().lastError());
    }
    if (!unknown && !spec.has(CommandFlag.NO_AUTH)) {
      throw new CommandRefusal("NOAUTH Authentication required.");
    }
  }

  /** A gateway asks for the role without a password. */
  private static boolean isOpenToAll(CommandSpec spec) {
    return spec.name().equals("role") || spec.name().equals("quit");
  }

  private void ask() {
    if (!asking) {
      asking = true;
      askUntil(backend.roughMillis() + backend.timeoutMillis());
    }
  }

  private void askUntil(long deadlineMillis) {
    probe.ask(
        session.link().remote(),
        answer -> {
          if (session.isClosed()) {
            return;
          }
          if (answer == Verdict.UNKNOWN
              && !backend.routes().shards().isEmpty()
              && backend.roughMillis() < deadlineMillis) {
            backend.scheduler().schedule(RETRY_MILLIS, () -> askUntil(deadlineMillis));
          } else {
            take(answer);
          }
        });
  }

  private void take(Verdict answer) {
    asking = false;
    verdict = answer;
    screened |= answer != Verdict.UNKNOWN;
    if (answer == Verdict.DENIED) {
      session.endWith(DefaultUserProbe.DENIED);
    } else if (answer == Verdict.LOGGED_IN) {
      loggedIn = true;
      session.dispatcher().setProfile(session.dispatcher().profile());
    }
    session.wake();
  }
}
