package io.baton.cluster.move;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.protocol.SlotSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a shard's records add up to: its claim, in-sync replicas and open jobs. Snapshots carry it.
 */
public final class Ledger {
  private final Set<NodeId> inSyncReplicas = new TreeSet<>();
  private final Map<String, JobState> jobs = new TreeMap<>();
  private @Nullable Claim claim;

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException for anything else
   */
  public static Ledger parse(String text) {
    Ledger ledger = new Ledger();
    text.lines().map(ShardRecord::parse).forEach(ledger::apply);
    return ledger;
  }

  public void apply(ShardRecord record) {
    switch (record) {
      case ShardRecord.Eligible(NodeId replica) -> inSyncReplicas.add(replica);
      case ShardRecord.Ineligible(NodeId replica) -> inSyncReplicas.remove(replica);
      case ShardRecord.Claimed(Claim claimed) -> claim = claimed;
      case ShardRecord.Dropped _, ShardRecord.Epoch _ -> {}
      case JobState job when job.phase() == JobState.Phase.FORGOTTEN ->
          jobs.remove(job.move().id());
      case JobState job -> jobs.put(job.move().id(), job);
    }
  }

  public @Nullable Claim claim() {
    return claim;
  }

  public SlotSet movingSlots() {
    return jobs().stream().map(job -> job.move().slots()).reduce(SlotSet.EMPTY, SlotSet::union);
  }

  public Set<NodeId> inSyncReplicas() {
    return Collections.unmodifiableSet(inSyncReplicas);
  }

  public Collection<JobState> jobs() {
    return Collections.unmodifiableCollection(jobs.values());
  }

  public @Nullable JobState job(String id) {
    return jobs.get(id);
  }

  /** The fewest records that rebuild this ledger, one to a line. */
  public String text() {
    return Stream.of(
            Stream.ofNullable(claim).map(ShardRecord.Claimed::new),
            inSyncReplicas.stream().map(ShardRecord.Eligible::new),
            jobs().stream())
        .<ShardRecord>flatMap(records -> records)
        .map(ShardRecord::text)
        .collect(Collectors.joining("\n"));
  }
}
