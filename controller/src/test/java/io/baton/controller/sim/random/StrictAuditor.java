package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.simulator.Answer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks a synchronous run, whose clients append tokens to keys and read them. Each key's history
 * must be linearizable, and no fault excuses anything. A reply says where its command stands among
 * the key's writes: APPEND gives the new length, and GET the whole value.
 */
final class StrictAuditor implements Audit {
  private static final Set<String> ERRORS_OF_FAULTS =
      Set.of("-LOADING", "-MISCONF", "-NOREPLICAS", Answer.CLOSED);

  private final SimShards shards;
  private final Verdict verdict;
  private final Map<Key, List<Operation>> histories = new LinkedHashMap<>();
  private final Set<SimNode> crashed = new HashSet<>();
  private boolean disturbed;

  StrictAuditor(SimShards shards, Verdict verdict) {
    this.shards = shards;
    this.verdict = verdict;
  }

  @Override
  public void sent(Operation operation) {
    histories.computeIfAbsent(operation.key, _ -> new ArrayList<>()).add(operation);
  }

  @Override
  public void ended(Operation operation) {
    String code = operation.reply.split(" ", 2)[0];
    if (!isAnswered(operation)
        && !operation.wasRedirected()
        && !(disturbed && (ERRORS_OF_FAULTS.contains(code) || code.equals(shards.downCode())))) {
      verdict.violated(Invariant.CLIENTS_SEE_ONLY_MOVED, operation.toString());
    }
  }

  @Override
  public void crashed(SimNode node) {
    crashed.add(node);
  }

  @Override
  public void cutClientsOf(SimNode node) {}

  @Override
  public void disturbedFor(long millis) {
    disturbed = true;
  }

  boolean hasCrashed(SimNode node) {
    return crashed.contains(node);
  }

  /** Checks all that clients have been told so far. */
  void check() {
    histories.values().forEach(this::check);
  }

  void checkLastReads() {
    histories.values().stream()
        .map(List::getLast)
        .filter(read -> !isAnswered(read))
        .forEach(read -> verdict.violated(Invariant.THE_CLUSTER_RECOVERS, read.toString()));
  }

  private void check(List<Operation> history) {
    List<Operation> answered =
        history.stream()
            .filter(StrictAuditor::isAnswered)
            .sorted(
                Comparator.comparingInt(StrictAuditor::lengthAfter)
                    .thenComparing(Operation::isRead)
                    .thenComparingLong(op -> op.sentMillis))
            .toList();
    String longest =
        answered.stream()
            .filter(Operation::isRead)
            .map(StrictAuditor::valueOf)
            .reduce("", (_, later) -> later);
    int reached = 0;
    Operation lastSent = null;
    for (Operation op : answered) {
      String seen = op.command instanceof Command.Append(String token) ? token : valueOf(op);
      int from = lengthAfter(op) - seen.length();
      boolean fits =
          op.isRead()
              ? longest.startsWith(seen)
              : from >= reached && (from >= longest.length() || longest.startsWith(seen, from));
      if (!fits) {
        verdict.violated(
            op.isRead() ? Invariant.READS_ARE_LINEARIZABLE : Invariant.NO_WRITE_IS_LOST_OR_DOUBLED,
            "was undone: " + op);
      }
      if (lastSent != null && op.endedMillis < lastSent.sentMillis) {
        verdict.violated(
            op.isRead() ? Invariant.READS_ARE_LINEARIZABLE : Invariant.NO_WRITE_IS_LOST_OR_DOUBLED,
            lastSent + " misses " + op);
      }
      reached = lengthAfter(op);
      lastSent = lastSent == null || op.sentMillis > lastSent.sentMillis ? op : lastSent;
    }
    checkTokens(history, longest);
  }

  private void checkTokens(List<Operation> history, String value) {
    Set<String> possible = new HashSet<>();
    for (Operation op : history) {
      if (op.command instanceof Command.Append(String token) && !op.wasRefused()) {
        possible.add(token);
      }
    }
    Arrays.stream(value.split(",", -1))
        .skip(1)
        .filter(number -> !possible.remove("," + number))
        .forEach(
            number ->
                verdict.violated(
                    Invariant.NO_WRITE_IS_LOST_OR_DOUBLED,
                    "doubled, or refused but run: " + number));
  }

  private static boolean isAnswered(Operation op) {
    return !op.wasRefused() && !op.isUnanswered();
  }

  private static int lengthAfter(Operation op) {
    return op.isRead() ? valueOf(op).length() : Integer.parseInt(op.reply);
  }

  private static String valueOf(Operation read) {
    return read.reply.equals(Answer.NIL) ? "" : read.reply;
  }
}
