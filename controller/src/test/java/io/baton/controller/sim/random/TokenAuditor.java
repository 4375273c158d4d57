package io.baton.controller.sim.random;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.move.JobState;
import io.baton.controller.sim.random.Lineage.Place;
import io.baton.node.Node;
import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimCluster;
import io.baton.node.sim.SimNode;
import io.baton.runtime.Clock;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.Answer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks a run with failovers, whose clients only append tokens to keys and read them. No token may
 * appear twice or after a refusal, and an acknowledged one may be missing only if it was in the
 * tail of a stream that did not survive, or if its slot's shard lost every copy.
 */
final class TokenAuditor implements Audit {
  private static final Pattern TOKEN = Pattern.compile(",\\d+");
  private static final Set<String> ERRORS_OF_FAULTS = Set.of("-LOADING", "-MISCONF", Answer.CLOSED);

  private final Clock clock;
  private final SimShards shards;
  private final Verdict verdict;
  private final Lineage lineage = new Lineage();
  private final List<Operation> operations = new ArrayList<>();
  private final Map<String, Write> writes = new HashMap<>();

  /**
   * By slot, the shards that may have its only copy, and when one last came up without its data.
   */
  private final Map<Integer, Set<List<SimNode>>> holders = new LinkedHashMap<>();

  private final Map<Integer, Long> lostMillis = new HashMap<>();
  private final Set<SimNode> takingOverAsPlanned = new HashSet<>();
  private final List<Consumer<SimNode>> writeListeners = new ArrayList<>();
  private final List<Consumer<SimNode>> crashListeners = new ArrayList<>();
  private boolean disturbed;
  private boolean anyCrashed;

  private record Write(SimNode node, Place place, long millis) {}

  TokenAuditor(Clock clock, SimShards shards, Verdict verdict) {
    this.clock = clock;
    this.shards = shards;
    this.verdict = verdict;
    for (SimNode machine : shards.nodes()) {
      machine.inEveryLife(node -> watch(machine, node));
      machine.readLog(_ -> observe(machine));
      machine.watch(point -> reached(machine, point));
    }
  }

  void followSlots(SimCluster cluster) {
    cluster
        .ownersSeenBy(cluster.primaries().getFirst())
        .forEach(
            (owner, slots) ->
                Key.SLOTS.stream()
                    .filter(slots::contains)
                    .forEach(slot -> holders.put(slot, new HashSet<>(Set.of(shard(owner))))));
    cluster.nodes().forEach(machine -> machine.readRecords(record -> recorded(machine, record)));
  }

  /** Tells a listener which node has just run a client's write. */
  void onWrite(Consumer<SimNode> listener) {
    writeListeners.add(listener);
  }

  void onCrash(Consumer<SimNode> listener) {
    crashListeners.add(listener);
  }

  Lineage lineage() {
    return lineage;
  }

  List<Place> writePlaces() {
    return writes.values().stream().map(Write::place).toList();
  }

  @Override
  public void sent(Operation operation) {}

  @Override
  public void ended(Operation operation) {
    operations.add(operation);
    String code = operation.reply.split(" ", 2)[0];
    if ((operation.wasRefused() || operation.isUnanswered())
        && !operation.wasRedirected()
        && !(disturbed && (ERRORS_OF_FAULTS.contains(code) || code.equals(shards.downCode())))) {
      verdict.violated(Invariant.CLIENTS_SEE_ONLY_MOVED, operation.toString());
    }
  }

  @Override
  public void crashed(SimNode machine) {
    anyCrashed = true;
    crashListeners.forEach(listener -> listener.accept(machine));
    takingOverAsPlanned.remove(machine);
    lineage.writerCrashed(machine.latestNode().replication());
  }

  @Override
  public void cutClientsOf(SimNode node) {}

  @Override
  public void disturbedFor(long millis) {
    disturbed = true;
  }

  /**
   * The last operation on each key must be a read.
   *
   * @param readsUnderFaults whether a lease keeps reads fresh under every fault but a crash
   */
  void checkTokens(boolean readsUnderFaults) {
    Map<Key, List<Operation>> byKey = new LinkedHashMap<>();
    operations.forEach(op -> byKey.computeIfAbsent(op.key, _ -> new ArrayList<>()).add(op));
    for (List<Operation> history : byKey.values()) {
      checkWrites(history, history.getLast());
      if (!disturbed || (readsUnderFaults && !anyCrashed)) {
        checkReads(history);
      }
    }
  }

  private void checkWrites(List<Operation> history, Operation lastRead) {
    if (lastRead.wasRefused() || lastRead.isUnanswered()) {
      verdict.violated(Invariant.THE_CLUSTER_RECOVERS, lastRead.toString());
      return;
    }
    List<String> kept = tokensIn(lastRead.reply);
    Set<String> unexplained = new HashSet<>(kept);
    if (unexplained.size() < kept.size()) {
      verdict.violated(Invariant.NO_WRITE_IS_LOST_OR_DOUBLED, "a token is doubled: " + lastRead);
    }
    for (Operation op : history) {
      if (op.command instanceof Command.Append(String token)
          && !op.wasRefused()
          && !unexplained.remove(token)
          && !op.isUnanswered()
          && !mayBeLost(op.key, writes.get(token))) {
        verdict.violated(Invariant.NO_WRITE_IS_LOST_OR_DOUBLED, "lost: " + op);
      }
    }
    if (!unexplained.isEmpty()) {
      verdict.violated(Invariant.NO_WRITE_IS_LOST_OR_DOUBLED, "refused, but run: " + unexplained);
    }
  }

  private void checkReads(List<Operation> history) {
    Set<String> kept = new HashSet<>(tokensIn(history.getLast().reply));
    for (Operation read : history) {
      if (read.isRead() && !read.wasRefused() && !read.isUnanswered()) {
        Set<String> seen = new HashSet<>(tokensIn(read.reply));
        for (Operation write : history) {
          if (write.command instanceof Command.Append(String token)
              && kept.contains(token)
              && !write.wasRefused()
              && !write.isUnanswered()
              && write.endedMillis < read.sentMillis
              && !seen.contains(token)) {
            verdict.violated(Invariant.READS_ARE_LINEARIZABLE, read + " misses " + write);
          }
        }
      }
    }
  }

  private boolean mayBeLost(Key key, Write write) {
    SimNode survivor = shards.primaryOf(write.node);
    return disturbed
        && (write.millis <= lostMillis.getOrDefault(key.slot(), Long.MIN_VALUE)
            || !lineage.mustHave(survivor.latestNode().replication().id().current(), write.place));
  }

  private void watch(SimNode machine, Node node) {
    node.dataset()
        .propagation()
        .subscribe(
            (_, _, command) -> {
              Matcher token = TOKEN.matcher(new String(command.toArray(), UTF_8));
              if (token.find()) {
                lineage.observe(node.replication());
                if (!node.replication().isReplica() && !node.isLoading()) {
                  writeListeners.forEach(listener -> listener.accept(machine));
                }
                Place place = Place.of(node.replication());
                writes.put(token.group(), new Write(machine, place, clock.wallMillis()));
              }
            });
  }

  /** A node logs something between any two of its streams. */
  private void observe(SimNode machine) {
    var stream = machine.latestNode().replication();
    if (!machine.latestNode().isLoading()) {
      lineage.observe(stream);
    }
    if (!stream.isReplica() && takingOverAsPlanned.remove(machine)) {
      lineage.beganAsPlanned(stream);
    }
  }

  private void reached(SimNode machine, FaultPoint point) {
    if (point == FailoverPoint.PLANNED_ELECTION_STARTED || point == NodePoint.TAKING_OVER) {
      takingOverAsPlanned.add(machine);
    } else if (point == FailoverPoint.ELECTION_STARTED) {
      takingOverAsPlanned.remove(machine);
    } else if (point == FailoverPoint.RESUMED_AFTER_RESTART
        || point == FailoverPoint.PROMOTING_OUT_OF_SYNC) {
      holders.forEach(
          (slot, holding) -> {
            if (holding.contains(shard(machine))) {
              lostMillis.put(slot, clock.wallMillis());
            }
          });
    }
  }

  private void recorded(SimNode machine, JobState record) {
    holders.forEach(
        (slot, holding) -> {
          if (record.move().slots().contains(slot)) {
            switch (record.phase()) {
              case PREPARED, OWNED, RELEASED -> holding.add(shard(machine));
              case DONE -> holding.remove(shard(machine));
              default -> {}
            }
          }
        });
  }

  private List<SimNode> shard(SimNode machine) {
    return shards.shardOf(machine);
  }

  private static List<String> tokensIn(String value) {
    return Arrays.stream(value.split(",", -1)).skip(1).map(number -> "," + number).toList();
  }
}
