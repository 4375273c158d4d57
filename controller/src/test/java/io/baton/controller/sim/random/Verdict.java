package io.baton.controller.sim.random;

import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.Map;

/** The first violation of each invariant in one run. */
final class Verdict {
  private final Map<Invariant, String> violations = new EnumMap<>(Invariant.class);

  void violated(Invariant invariant, String evidence) {
    violations.putIfAbsent(invariant, evidence);
  }

  boolean isClean() {
    return violations.isEmpty();
  }

  boolean violates(Invariant invariant) {
    return violations.containsKey(invariant);
  }

  @Override
  public String toString() {
    return violations.entrySet().stream()
        .map(violation -> violation.getKey() + ": " + violation.getValue())
        .collect(joining("\n"));
  }
}
