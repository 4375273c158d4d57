package io.baton.controller.sim.random;

import io.baton.controller.sim.random.Lineage.Place;
import io.baton.node.Node;
import io.baton.node.sim.SimNode;
import io.baton.protocol.peer.GroupStatus;
import io.baton.runtime.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks who gets to lead a standalone group, and that its predecessor has stopped by then. */
final class PromotionAuditor {
  /** A node that has been within reach for this long has been asked what it has. */
  private static final long ASKED_MILLIS = 1600;

  private final Clock clock;
  private final SimGroup group;
  private final GroupRun.Kind kind;
  private final TokenAuditor tokens;
  private final Faults faults;
  private final Verdict verdict;

  /** The replication ID of each primary so far, in order. */
  private final List<String> streams = new ArrayList<>();

  private final Map<SimNode, Long> startedMillis = new HashMap<>();
  private final Map<SimNode, Long> lastUpMillis = new HashMap<>();

  /** How far each node had got as a replica, when it last stopped. */
  private final Map<SimNode, Place> forgotten = new HashMap<>();

  private SimNode primary;

  private int latestWritten;

  PromotionAuditor(
      Clock clock,
      SimGroup group,
      GroupRun.Kind kind,
      TokenAuditor tokens,
      Faults faults,
      Verdict verdict) {
    this.clock = clock;
    this.group = group;
    this.kind = kind;
    this.tokens = tokens;
    this.faults = faults;
    this.verdict = verdict;
    primary = group.primaryOf(group.nodes().getFirst());
    streams.add(primary.latestNode().replication().id().current());
  }

  void watch() {
    tokens.onWrite(this::wrote);
    tokens.onCrash(this::crashed);
    for (SimNode machine : group.nodes()) {
      machine.readLog(_ -> observe(machine));
      machine.inEveryLife(_ -> startedMillis.put(machine, clock.millis()));
      startedMillis.put(machine, -ASKED_MILLIS);
    }
  }

  /** Only a lease keeps a primary from writing once it has a successor. */
  private void wrote(SimNode machine) {
    observe(machine);
    int stream = streams.indexOf(machine.latestNode().replication().id().current());
    if (stream < latestWritten && kind == GroupRun.Kind.ADOPTED) {
      verdict.violated(
          Invariant.ONE_OWNER,
          "at " + clock.millis() + " ms " + machine + " wrote after its successor");
    }
    latestWritten = Math.max(latestWritten, stream);
  }

  private void crashed(SimNode machine) {
    Node node = machine.latestNode();
    lastUpMillis.put(machine, clock.millis());
    if (node.group().status().role() == GroupStatus.Role.FOLLOWING) {
      forgotten.put(machine, Place.of(node.replication()));
    } else {
      forgotten.remove(machine);
    }
  }

  private void observe(SimNode machine) {
    Node node = machine.latestNode();
    String id = node.replication().id().current();
    if ((kind != GroupRun.Kind.PLAIN || machine.equals(primary))
        && !node.isLoading()
        && !node.replication().isReplica()
        && !streams.contains(id)
        && node.group().status().role() == GroupStatus.Role.LEADING) {
      tokens.lineage().observe(node.replication());
      checkPromotion(machine);
      primary = machine;
      streams.add(id);
    }
  }

  private void checkPromotion(SimNode promoted) {
    Lineage lineage = tokens.lineage();
    Place start = Place.of(promoted.latestNode().replication());
    List<Place> lost =
        tokens.writePlaces().stream()
            .filter(write -> lineage.has(new Place(streams.getLast(), Long.MAX_VALUE), write))
            .filter(write -> !lineage.has(start, write))
            .toList();
    for (SimNode other : group.nodes()) {
      Place place = Place.of(other.latestNode().replication());
      if (wasAsked(other, promoted) && lost.stream().anyMatch(write -> lineage.has(place, write))) {
        violated(promoted, "although " + other + " had more");
      }
    }
    Place before = forgotten.remove(promoted);
    boolean primaryIsGone =
        !primary.isUp() && clock.millis() - lastUpMillis.getOrDefault(primary, 0L) > ASKED_MILLIS;
    if (before != null
        && primaryIsGone
        && lost.stream().anyMatch(write -> lineage.has(before, write))) {
      violated(promoted, "although it has lost writes in a restart");
    }
  }

  /** The controller passes over a replica that has not caught up since its restart. */
  private boolean wasAsked(SimNode other, SimNode promoted) {
    GroupStatus status = other.latestNode().group().status();
    boolean reachable = other.isServing() && faults.calmMillis() > ASKED_MILLIS;
    boolean settled = clock.millis() - startedMillis.get(other) > ASKED_MILLIS;
    return switch (kind) {
      case PLAIN -> reachable && settled;
      case SWITCHED ->
          reachable && status.group().equals(promoted.latestNode().group().status().group());
      case ADOPTED -> reachable && settled && status.caughtUp();
    };
  }

  private void violated(SimNode promoted, String why) {
    verdict.violated(
        Invariant.THE_BEST_COPY_LEADS, "at " + clock.millis() + " ms " + promoted + " led, " + why);
  }
}
