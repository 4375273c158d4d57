package io.baton.cli.cluster;

import static java.util.stream.Collectors.joining;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Step;
import io.baton.protocol.ByteSizes;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** A plan, for people. */
final class PlanText {
  private static final int MAX_STEPS_SHOWN = 40;

  private PlanText() {}

  static String of(Plan plan) {
    var text = new StringBuilder();
    if (plan.steps().isEmpty()) {
      text.append(
          "Nothing to do: the cluster already is as you asked, or as close as it can be.\n");
    } else {
      text.append("Plan: ").append(plan.summary()).append("\n\n");
    }
    plan.steps().stream()
        .limit(MAX_STEPS_SHOWN)
        .forEach(step -> text.append("  ").append(describe(step)).append('\n'));
    if (plan.steps().size() > MAX_STEPS_SHOWN) {
      text.append(
          "  ... and %d more steps, which --dry-run --json lists\n"
              .formatted(plan.steps().size() - MAX_STEPS_SHOWN));
    }
    if (plan.balance() != null) {
      text.append('\n').append(balance(plan.balance(), plan.moved()));
    }
    if (!plan.warnings().isEmpty()) {
      text.append('\n');
    }
    plan.warnings().forEach(warning -> text.append("Warning: ").append(warning).append(".\n"));
    return text.toString();
  }

  static String describe(Step step) {
    return step instanceof Step.Move move
        ? "%s (%s, %s)"
            .formatted(
                step.describe(), Measure.KEYS.format(move.keys()), ByteSizes.format(move.bytes()))
        : step.describe();
  }

  static String amount(Amount amount) {
    return Stream.of(Measure.SLOTS, Measure.KEYS, Measure.MEMORY)
        .map(by -> by.format(by.of(amount)))
        .collect(joining(", "));
  }

  private static String balance(Plan.Balance balance, Amount moved) {
    boolean load = balance.by() == Measure.LOAD;
    var table = new TextTable("SHARD", "WEIGHT", "SLOTS", "KEYS", "MEMORY", load ? "LOAD" : "");
    for (Plan.Share shard : balance.shards()) {
      table.row(
          shard.primary(),
          weight(shard.weight()),
          change(shard, amount -> String.format(Locale.ROOT, "%,d", amount.slots())),
          change(shard, amount -> String.format(Locale.ROOT, "%,d", amount.keys())),
          change(shard, amount -> ByteSizes.format(amount.bytes())),
          load
              ? change(
                  shard,
                  amount -> String.format(Locale.ROOT, "%.1f%%", amount.cpuMicrosPerSecond() / 1e4))
              : "");
    }
    return String.format(
        Locale.ROOT,
        "%s%nTo move: %s.%nBalance by %s: the furthest shard is %.1f%% off its share before, and"
            + " %.1f%% after.%n",
        table,
        amount(moved),
        balance.by(),
        balance.percentBefore(),
        balance.percentAfter());
  }

  static String weight(double weight) {
    return BigDecimal.valueOf(weight).stripTrailingZeros().toPlainString();
  }

  private static String change(Plan.Share shard, Function<Amount, String> figure) {
    String before = figure.apply(shard.before());
    return shard.before().equals(shard.after())
        ? before
        : before + " -> " + figure.apply(shard.after());
  }
}
