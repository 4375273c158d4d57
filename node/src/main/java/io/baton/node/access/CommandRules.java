package io.baton.node.access;

import static io.baton.node.access.RuleException.require;

import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.resp.Request;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The commands that a selector allows, and the rules that say so. */
final class CommandRules {
  private static final String UNKNOWN = "Unknown command or category name in ACL";

  /**
   * Valkey moves slots with one subcommand. The right to it is the right to those that nodes use
   * here.
   */
  private static final String SYNC_SLOTS = "cluster|syncslots";

  private static final List<String> MOVE_COMMANDS =
      List.of("cluster|slotrepl", "cluster|slotpsync", "cluster|slotsettle");

  private static final Map<CommandSpec, Integer> INDEXES =
      IntStream.range(0, CommandSpecs.ALL.size())
          .boxed()
          .collect(Collectors.toUnmodifiableMap(CommandSpecs.ALL::get, index -> index));

  private final BitSet allowed = new BitSet();

  /** Commands allowed only with certain first arguments, as by {@code +select|0}. */
  private final Map<CommandSpec, Set<String>> firstArguments = new HashMap<>();

  /** Each rule's subject and whether it allows, since the last rule on all commands. */
  private final Map<String, Boolean> rules = new LinkedHashMap<>();

  private boolean beginsWithAll;

  CommandRules copy() {
    var copy = new CommandRules();
    copy.allowed.or(allowed);
    firstArguments.forEach((spec, words) -> copy.firstArguments.put(spec, new HashSet<>(words)));
    copy.rules.putAll(rules);
    copy.beginsWithAll = beginsWithAll;
    return copy;
  }

  boolean allowsAll() {
    return beginsWithAll && rules.isEmpty();
  }

  /** Whatever its first argument. */
  boolean allows(CommandSpec spec) {
    return allowed.get(indexOf(spec));
  }

  boolean allows(CommandSpec spec, Request request) {
    if (allows(spec)) {
      return true;
    }
    Set<String> words = firstArguments.get(spec);
    return words != null && request.count() > 1 && words.stream().anyMatch(w -> request.is(1, w));
  }

  /** Applies a rule on a command, a subcommand or a category, named in lower case. */
  void apply(String subject, boolean allow) {
    if (subject.equals("@all")) {
      CommandSpecs.ALL.forEach(spec -> set(spec, allow));
      rules.clear();
      beginsWithAll = allow;
      return;
    }
    Optional<CommandSpec> command = CommandSpecs.named(subject);
    if (subject.startsWith("@")) {
      AclCategory.named(subject.substring(1))
          .orElseThrow(() -> new RuleException(UNKNOWN))
          .commands()
          .forEach(spec -> set(spec, allow));
    } else if (command.isPresent()) {
      set(command.get(), allow);
      CommandSpecs.subcommandsOf(command.get()).forEach(spec -> set(spec, allow));
    } else if (subject.equals(SYNC_SLOTS)) {
      MOVE_COMMANDS.forEach(name -> set(CommandSpecs.named(name).orElseThrow(), allow));
    } else if (!CommandSpecs.isOnlyInPeers(subject)) {
      require(allow && subject.contains("|"), UNKNOWN);
      allowFirstArgument(subject);
    }
    rules.keySet().removeIf(old -> old.equals(subject) || old.startsWith(subject + "|"));
    rules.put(subject, allow);
  }

  @Override
  public String toString() {
    var text = new StringBuilder(beginsWithAll ? "+@all" : "-@all");
    rules.forEach((subject, allow) -> text.append(allow ? " +" : " -").append(subject));
    return text.toString();
  }

  private void allowFirstArgument(String subject) {
    int bar = subject.lastIndexOf('|');
    CommandSpec spec =
        CommandSpecs.named(subject.substring(0, bar)).orElseThrow(() -> new RuleException(UNKNOWN));
    require(!spec.isSubcommand(), "Allowing first-arg of a subcommand is not supported");
    require(CommandSpecs.subcommandsOf(spec).isEmpty(), UNKNOWN);
    require(bar < subject.length() - 1, RuleException.SYNTAX);
    firstArguments.computeIfAbsent(spec, _ -> new HashSet<>()).add(subject.substring(bar + 1));
  }

  private void set(CommandSpec spec, boolean allow) {
    firstArguments.remove(spec);
    allowed.set(indexOf(spec), allow);
  }

  private static int indexOf(CommandSpec spec) {
    return Objects.requireNonNull(INDEXES.get(spec));
  }
}
