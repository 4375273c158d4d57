package io.baton.cluster.membership;

import io.baton.cluster.file.ClusterFile;
import io.baton.cluster.file.NodeLine;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Keeps the cluster file up to date. One save is in flight at a time; the next covers the rest. */
public final class Persistence {
  /** The names of the notes that list open moves begin with this. */
  public static final String MOVE_NOTES = "batonMove-";

  private final Topology topology;
  private final Ownership ownership;
  private final ClusterHost host;
  private final Runnable flushSoon;
  private final SortedMap<String, String> notes = new TreeMap<>();
  private List<Runnable> waiting = new ArrayList<>();
  private long lastVoteEpoch;
  private boolean outdated = true;
  private boolean saving;
  private boolean closed;

  Persistence(Topology topology, Ownership ownership, ClusterHost host, Runnable flushSoon) {
    this.topology = topology;
    this.ownership = ownership;
    this.host = host;
    this.flushSoon = flushSoon;
  }

  void restore(ClusterFile file, Clock clock) {
    notes.putAll(file.notes());
    topology.openSlots().replaceWith(file.openSlots());
    lastVoteEpoch = file.lastVoteEpoch();
    topology.observeEpoch(file.currentEpoch());
    Claim mine = restoreRole(topology.myself(), file.myself());
    ownership.claim(mine.slots(), mine.epoch());
    for (NodeLine line : file.others()) {
      Member member = new Member(line.id(), false, line.address(), new Contact(clock));
      member.profile = line.profile();
      member.authenticated = file.authenticated().contains(line.id());
      topology.add(member);
      ownership.restore(member, restoreRole(member, line), file.suspended());
    }
  }

  /** Returns the member's claim. The epoch on a replica's line is its primary's, not its own. */
  private static Claim restoreRole(Member member, NodeLine line) {
    member.shardId = line.shardId();
    member.primary = line.primary();
    member.primaryId = line.primaryId();
    return line.primary() ? line.claim() : Claim.NONE;
  }

  public SortedMap<String, String> notes() {
    return Collections.unmodifiableSortedMap(notes);
  }

  public boolean notesMoves() {
    return !notes.subMap(MOVE_NOTES, MOVE_NOTES + Character.MAX_VALUE).isEmpty();
  }

  public void setNote(String name, @Nullable String value) {
    if (value == null) {
      notes.remove(name);
    } else if (ClusterFile.TOKEN.matcher(name).matches()
        && ClusterFile.TOKEN.matcher(value).matches()) {
      notes.put(name, value);
    } else {
      throw new IllegalArgumentException("a note's name and value are single words: " + name);
    }
    changed();
  }

  public long lastVoteEpoch() {
    return lastVoteEpoch;
  }

  public void setLastVoteEpoch(long epoch) {
    lastVoteEpoch = epoch;
  }

  void changed() {
    outdated = true;
    flushSoon.run();
  }

  public void save(Runnable whenDurable) {
    waiting.add(whenDurable);
    changed();
  }

  /** Starts a save, if one is needed and none is in flight. */
  void flush() {
    if (outdated && !saving) {
      outdated = false;
      saving = true;
      List<Runnable> covered = waiting;
      waiting = new ArrayList<>();
      host.saveClusterFile(snapshot().render(), () -> saved(covered));
    }
  }

  void close() {
    closed = true;
  }

  private void saved(List<Runnable> covered) {
    assert saving : "a save ended twice";
    saving = false;
    if (outdated) {
      flushSoon.run();
    }
    if (!closed) {
      covered.forEach(Runnable::run);
    }
  }

  private ClusterFile snapshot() {
    List<NodeLine> others = new ArrayList<>();
    NavigableSet<NodeId> authenticated = new TreeSet<>();
    for (Member member : topology.members()) {
      if (!member.isMyself()) {
        others.add(line(member, member.owned));
      }
      if (member.authenticated) {
        authenticated.add(member.id());
      }
    }
    return new ClusterFile(
        line(topology.myself(), topology.mySlots()),
        others,
        topology.currentEpoch(),
        lastVoteEpoch,
        ownership.suspended(),
        authenticated,
        topology.openSlots().all(),
        notes);
  }

  private NodeLine line(Member member, SlotSet slots) {
    return NodeLines.of(topology, member, member.address, slots);
  }
}
