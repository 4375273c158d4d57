package io.baton.node.access;

import static io.baton.node.config.SecurityDirectives.CLUSTER_BUS_SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.function.Function;

/** Admits to the cluster bus only those who know cluster-bus-secret, if there is one. */
public final class BusSecret implements Dialer {
  private static final long WARNING_MILLIS = 10_000;
  private static final int MAX_UNPROVED_LINKS = 1024;

  private final Settings settings;
  private final Environment world;
  private long nextWarningMillis = Long.MIN_VALUE;
  private int unproved;

  public BusSecret(Settings settings, Environment world) {
    this.settings = settings;
    this.world = world;
  }

  @Override
  public Link dial(Endpoint endpoint, Link.Listener listener) {
    return secret().length == 0
        ? world.dialer().dial(endpoint, listener)
        : ChallengedLink.dial(world, secret(), endpoint, listener, this::warn);
  }

  public Link.Listener accept(Link link, Function<Link, Link.Listener> acceptor) {
    if (secret().length == 0) {
      return acceptor.apply(link);
    }
    ChallengedLink challenged = ChallengedLink.accept(world, secret(), link, acceptor, this::warn);
    unproved++;
    challenged.whenSettled(() -> unproved--);
    if (unproved > MAX_UNPROVED_LINKS) {
      challenged.close();
    }
    return challenged;
  }

  private byte[] secret() {
    return settings.get(CLUSTER_BUS_SECRET).getBytes(UTF_8);
  }

  /** Nodes dial again and again, so most refusals are not logged. */
  private void warn(Endpoint remote) {
    if (world.clock().millis() >= nextWarningMillis) {
      nextWarningMillis = world.clock().millis() + WARNING_MILLIS;
      world.log().warn("No bus link with {}: {}", remote, ChallengedLink.MISMATCH);
    }
  }
}
