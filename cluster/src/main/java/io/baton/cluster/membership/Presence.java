package io.baton.cluster.membership;

import io.baton.cluster.link.Links;
import io.baton.cluster.model.Address;

/** Keeps this node's own address and profile: as announced, or else as its callers reach it. */
final class Presence {
  private final Member myself;
  private final Roster roster;
  private final Address listening;
  private BusOptions options = BusOptions.DEFAULT;
  private boolean ipConfirmed;

  Presence(Member myself, Roster roster) {
    this.myself = myself;
    this.roster = roster;
    listening = myself.address;
  }

  BusOptions options() {
    return options;
  }

  void configure(BusOptions newOptions) {
    options = newOptions;
    ipConfirmed = false;
    myself.profile = options.profile();
    roster.relocate(
        myself,
        new Address(
            options.ip().isEmpty() ? myself.address.ip() : options.ip(),
            options.port() == 0 ? listening.port() : options.port(),
            options.busPort() == 0 ? listening.busPort() : options.busPort()));
    roster.pingEveryone();
  }

  /** The address for headers, which has an IP only if one is announced. */
  Address announced() {
    return myself.address.withIp(options.ip());
  }

  /** The IP in the cluster file may be outdated, so a meeting or the first member corrects it. */
  void calledOn(Links.BusLink link, boolean meeting) {
    if (options.ip().isEmpty() && (meeting || !ipConfirmed)) {
      roster.relocate(myself, myself.address.withIp(link.localIp()));
      ipConfirmed = true;
    }
  }
}
