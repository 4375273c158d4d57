package io.baton.controller.sentinel;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.State;
import io.baton.controller.survey.ControllerSession;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One member's Sentinel port: its clients, and its view of the groups. It has one thread. */
public final class Sentinel {
  private static final int MAX_CLIENTS = 10_000;

  /**
   * Subscribers hear of a change this soon. Without any, the nodes are asked ten times as rarely.
   */
  private static final long WATCH_MILLIS = 100;

  private static final int TICKS_PER_QUIET_LOOK = 10;

  private final ControllerSession session;
  private final Host host;
  private final Rights rights;
  private final SentinelCommands commands;
  private final Map<String, Lookout> lookouts = new HashMap<>();
  private final Set<SentinelClient> clients = new LinkedHashSet<>();
  private long lastId;
  private long ticks;

  /** What it needs of the controller. */
  public interface Host {
    State state();

    /** This member's ID. */
    String id();

    /** The Sentinel ports of the other members, by their IDs. */
    Map<String, Endpoint> otherSentinels();

    /** Starts a planned switch. It completes on the sentinel's thread, or fails with a refusal. */
    CompletableFuture<?> switchOver(String group, Endpoint primary);
  }

  /**
   * Who may do what.
   *
   * @param password what every client must give, or empty
   * @param trustsOwnMachine whether, without a password, a client there may start a switch
   */
  public record Rights(String password, boolean trustsOwnMachine) {
    @Override
    public String toString() {
      return "Rights";
    }
  }

  public Sentinel(ControllerSession session, Host host, Rights rights) {
    this.session = session;
    this.host = host;
    this.rights = rights;
    this.commands = new SentinelCommands(this);
    watch();
  }

  public Link.Listener admit(Link link) {
    var client = new SentinelClient(this, link, ++lastId);
    if (clients.size() < MAX_CLIENTS) {
      clients.add(client);
    } else {
      client.endWith("ERR max number of clients reached");
    }
    return client;
  }

  Host host() {
    return host;
  }

  Rights rights() {
    return rights;
  }

  SentinelCommands commands() {
    return commands;
  }

  int clientCount() {
    return clients.size();
  }

  void left(SentinelClient client) {
    clients.remove(client);
  }

  Set<String> names() {
    return host.state().standaloneGroups().keySet();
  }

  CompletableFuture<Optional<GroupView>> look(String name) {
    State state = host.state().standaloneGroups().get(name);
    return state == null
        ? completedFuture(Optional.empty())
        : look(name, state).thenApply(Optional::of);
  }

  CompletableFuture<List<GroupView>> lookAtAll() {
    return ControllerSession.forEach(
        List.copyOf(host.state().standaloneGroups().entrySet()),
        group -> look(group.getKey(), group.getValue()));
  }

  private CompletableFuture<GroupView> look(String name, State state) {
    return lookouts
        .computeIfAbsent(name, _ -> new Lookout(session, name, this::publish))
        .look(state);
  }

  private void publish(String channel, String message) {
    List.copyOf(clients).forEach(client -> client.hear(channel, message));
  }

  private void watch() {
    session.later(WATCH_MILLIS, this::watch);
    if (ticks++ % TICKS_PER_QUIET_LOOK == 0
        || clients.stream().anyMatch(SentinelClient::isSubscriber)) {
      Map<String, State> groups = host.state().standaloneGroups();
      lookouts.keySet().retainAll(groups.keySet());
      groups.forEach(
          (name, state) -> {
            var _ = look(name, state);
          });
    }
  }
}
