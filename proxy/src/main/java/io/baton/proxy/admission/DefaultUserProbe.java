package io.baton.proxy.admission;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.Connection;
import io.baton.remote.Handshake;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a node what it would do with a new client. The node itself sees only the proxy's address,
 * and connections that logged in long ago. Clients that arrive together share a question.
 */
public final class DefaultUserProbe {
  /** What a client from another machine is told before it is closed. */
  public static final String DENIED =
      "DENIED Baton is in protected mode and accepts only connections from its own machine."
          + " To admit others, give the nodes a password, or pass --protected-mode no.";

  private static final byte[] RESET = RespWriter.encode("RESET");

  /** Every user may send this. */
  private static final byte[] HELLO = RespWriter.encode("HELLO");

  private static final byte[] GET_PROTECTION = RespWriter.encode("CONFIG", "GET", "protected-mode");
  private static final long ANSWER_MILLIS = 1000;

  private final Scheduler scheduler;
  private final Dialer dialer;
  private final Supplier<List<Endpoint>> candidates;
  private final boolean protectedMode;
  private List<Waiter> waiting = new ArrayList<>();
  private @Nullable Connection connection;
  private boolean asking;

  /** What becomes of a new client. */
  public enum Verdict {
    LOGGED_IN,
    NEEDS_PASSWORD,
    DENIED,
    /** No node has answered. */
    UNKNOWN
  }

  private record Waiter(boolean mayBeDenied, Consumer<Verdict> then) {}

  /**
   * @param dialer one that does not log in
   * @param candidates the nodes to ask, the likeliest to answer first
   */
  public DefaultUserProbe(
      Scheduler scheduler,
      Dialer dialer,
      Supplier<List<Endpoint>> candidates,
      boolean protectedMode) {
    this.scheduler = scheduler;
    this.dialer = dialer;
    this.candidates = candidates;
    this.protectedMode = protectedMode;
  }

  public boolean mayDeny(Endpoint client) {
    return protectedMode && !isLoopback(client);
  }

  /** The question leaves after this call, so the verdict is no older than the client. */
  public void ask(Endpoint client, Consumer<Verdict> then) {
    waiting.add(new Waiter(mayDeny(client), then));
    if (!asking) {
      asking = true;
      scheduler.endOfTurn(this::askNext);
    }
  }

  private static boolean isLoopback(Endpoint address) {
    return InetAddress.ofLiteral(address.host()).isLoopbackAddress();
  }

  private void askNext() {
    List<Waiter> waiters = waiting;
    waiting = new ArrayList<>();
    new Round(waiters).ask();
  }

  /** One question, to one node after another. */
  private final class Round {
    private final List<Waiter> waiters;
    private final Deque<Endpoint> untried = new ArrayDeque<>(candidates.get());
    private Scheduler.Timer deadline = () -> {};

    Round(List<Waiter> waiters) {
      this.waiters = waiters;
    }

    void ask() {
      deadline.cancel();
      Endpoint node = untried.poll();
      if (node == null) {
        finish(Verdict.UNKNOWN, /* protects= */ false);
        return;
      }
      if (connection != null && (connection.isClosed() || !connection.node().equals(node))) {
        connection.close();
        connection = null;
      }
      if (connection == null) {
        connection =
            new Connection(dialer, scheduler, node, Handshake.NONE, Connection.Listener.NONE);
      }
      Connection asked = connection;
      deadline = scheduler.schedule(ANSWER_MILLIS, () -> asked.abort("it did not answer"));
      asked.call(RESET, _ -> {}, _ -> {});
      asked.call(HELLO, reply -> greeted(asked, reply), _ -> ask());
    }

    private void greeted(Connection asked, Reply reply) {
      if (reply instanceof Reply.Failure error) {
        if (error.code() == ErrorCode.NOAUTH) {
          finish(Verdict.NEEDS_PASSWORD, /* protects= */ false);
        } else {
          ask();
        }
      } else if (waiters.stream().anyMatch(Waiter::mayBeDenied) && isLoopback(asked.remote())) {
        // A node on another machine has admitted this one, and so is not protected.
        asked.call(
            GET_PROTECTION, setting -> finish(Verdict.LOGGED_IN, !isOff(setting)), _ -> ask());
      } else {
        finish(Verdict.LOGGED_IN, /* protects= */ false);
      }
    }

    private static boolean isOff(Reply setting) {
      return setting instanceof Reply.Aggregate(char _, List<Reply> pair)
          && pair.size() == 2
          && pair.getLast().asText().equals("no");
    }

    private void finish(Verdict verdict, boolean protects) {
      deadline.cancel();
      waiters.forEach(
          waiter -> waiter.then.accept(protects && waiter.mayBeDenied ? Verdict.DENIED : verdict));
      asking = !waiting.isEmpty();
      if (asking) {
        scheduler.endOfTurn(DefaultUserProbe.this::askNext);
      }
    }
  }
}
