package io.baton.server;

import static io.baton.node.config.Directives.PROTECTED_MODE;

import io.baton.net.HttpEndpoints.Page;
import io.baton.node.Node;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.role.Readiness;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What load balancers and monitors ask a node. A health page's text is the node's state in a word.
 */
record HealthPages(Supplier<@Nullable Node> node) {
  private enum State {
    LOADING,
    PRIMARY,
    REPLICA,
    /** A replica that is not in step with a primary. */
    SYNCING
  }

  Map<String, Supplier<Page>> all() {
    return Map.of(
        "/health",
        () -> page(EnumSet.complementOf(EnumSet.of(State.LOADING))),
        "/metrics",
        this::metrics,
        "/ready",
        this::ready,
        "/primary",
        () -> page(EnumSet.of(State.PRIMARY)),
        "/replica",
        () -> page(EnumSet.of(State.REPLICA)));
  }

  /** Whether the node turns clients of other machines away. */
  boolean inProtectedMode() {
    Node running = node.get();
    return running != null
        && running.settings().get(PROTECTED_MODE)
        && running.users().defaultUser().needsNoPassword();
  }

  private Page ready() {
    Node running = node.get();
    Readiness.State state = running == null ? Readiness.State.LOADING : running.readiness().state();
    return new Page(state == Readiness.State.READY, state.label());
  }

  private Page metrics() {
    Node running = node.get();
    return running == null ? new Page(false, "stopping") : new Page(NodeMetrics.of(running));
  }

  private Page page(Set<State> healthy) {
    State state = state();
    return new Page(healthy.contains(state), state.name().toLowerCase(Locale.ROOT));
  }

  private State state() {
    Node running = node.get();
    if (running == null || running.isLoading()) {
      return State.LOADING;
    }
    PrimaryLink link = running.replication().primary();
    if (link == null) {
      return State.PRIMARY;
    }
    return link.isUp() ? State.REPLICA : State.SYNCING;
  }
}
