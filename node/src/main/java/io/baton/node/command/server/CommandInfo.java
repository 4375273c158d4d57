package io.baton.node.command.server;

import io.baton.node.call.Replies;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.KeySpec;
import io.baton.protocol.command.KeySpec.Use;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** Writes declarations in the form of COMMAND INFO, from which cluster clients learn to route. */
final class CommandInfo {
  private static final Set<Use> UPPER_CASE_USES = EnumSet.of(Use.RO, Use.RW, Use.OW, Use.RM);

  private CommandInfo() {}

  static void writeAll(Replies reply, List<CommandSpec> specs) {
    reply.array(specs.size());
    specs.forEach(spec -> write(reply, spec));
  }

  static void write(Replies reply, CommandSpec spec) {
    reply.array(10);
    reply.bulk(spec.name());
    reply.integer(spec.arity());
    writeSet(reply, flagsOf(spec), reply::status);
    writeKeyRange(reply, spec.keys().stream().filter(run -> !run.isMovable()).toList());
    writeSet(reply, spec.categories(), category -> reply.status("@" + lowerCase(category)));
    writeSet(reply, spec.tips(), reply::bulk);
    writeSet(reply, spec.keys(), run -> writeKeySpec(reply, run));
    List<CommandSpec> subcommands = CommandSpecs.subcommandsOf(spec);
    if (subcommands.isEmpty()) {
      reply.set(0);
    } else {
      writeAll(reply, subcommands);
    }
  }

  static void writeUses(Replies reply, Set<Use> uses) {
    writeSet(
        reply,
        uses,
        use -> reply.status(UPPER_CASE_USES.contains(use) ? use.name() : lowerCase(use)));
  }

  private static List<String> flagsOf(CommandSpec spec) {
    List<String> flags = new ArrayList<>();
    spec.flags().stream().filter(CommandFlag::isListed).forEach(flag -> flags.add(lowerCase(flag)));
    if (spec.keys().stream().anyMatch(KeySpec::isMovable)) {
      flags.add("movablekeys");
    }
    return flags;
  }

  /** The older description of keys: the first, the last and the step, over runs that adjoin. */
  private static void writeKeyRange(Replies reply, List<KeySpec> runs) {
    if (runs.isEmpty()) {
      reply.integer(0);
      reply.integer(0);
      reply.integer(0);
    } else {
      KeySpec end = runs.getLast();
      reply.integer(runs.getFirst().first());
      reply.integer(end.last() < 0 ? end.last() : end.first() + end.last());
      reply.integer(end.step());
    }
  }

  private static void writeKeySpec(Replies reply, KeySpec run) {
    reply.map(3);
    reply.bulk("flags");
    writeUses(reply, run.uses());
    if (run.isIrregular()) {
      beginSearchStep(reply, "begin_search", "unknown", 0);
      beginSearchStep(reply, "find_keys", "unknown", 0);
      return;
    }
    if (run.keyword().isEmpty()) {
      beginSearchStep(reply, "begin_search", "index", 1);
      reply.field("index", run.isCounted() ? run.first() - 1 : run.first());
    } else {
      beginSearchStep(reply, "begin_search", "keyword", 2);
      reply.field("keyword", run.keyword());
      reply.field("startfrom", run.first());
    }
    if (run.isCounted()) {
      beginSearchStep(reply, "find_keys", "keynum", 3);
      reply.field("keynumidx", 0);
      reply.field("firstkey", 1);
      reply.field("keystep", run.step());
    } else {
      beginSearchStep(reply, "find_keys", "range", 3);
      reply.field("lastkey", run.last());
      reply.field("keystep", run.step());
      reply.field("limit", !run.keyword().isEmpty() && run.first() > 0 && run.last() < 0 ? 2 : 0);
    }
  }

  private static void beginSearchStep(Replies reply, String name, String type, int fields) {
    reply.bulk(name);
    reply.map(2);
    reply.field("type", type);
    reply.bulk("spec");
    reply.map(fields);
  }

  private static <T> void writeSet(Replies reply, Collection<T> elements, Consumer<T> write) {
    reply.set(elements.size());
    elements.forEach(write);
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
