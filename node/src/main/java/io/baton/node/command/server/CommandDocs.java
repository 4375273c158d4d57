package io.baton.node.command.server;

import io.baton.node.call.Replies;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import java.util.List;
import java.util.Locale;

/** Writes declarations in the form of COMMAND DOCS, from which valkey-cli makes help and hints. */
final class CommandDocs {
  private CommandDocs() {}

  static void writeAll(Replies reply, List<CommandSpec> specs) {
    reply.map(specs.size());
    specs.forEach(spec -> write(reply, spec));
  }

  private static void write(Replies reply, CommandSpec spec) {
    List<Argument> arguments = Argument.parse(spec.syntax());
    List<CommandSpec> subcommands = CommandSpecs.subcommandsOf(spec);
    reply.bulk(spec.name());
    reply.map(2 + (arguments.isEmpty() ? 0 : 1) + (subcommands.isEmpty() ? 0 : 1));
    reply.field("summary", spec.summary());
    reply.field("group", spec.group());
    writeArguments(reply, arguments);
    if (!subcommands.isEmpty()) {
      reply.bulk("subcommands");
      writeAll(reply, subcommands);
    }
  }

  private static void writeArguments(Replies reply, List<Argument> arguments) {
    if (!arguments.isEmpty()) {
      reply.bulk("arguments");
      reply.array(arguments.size());
      arguments.forEach(argument -> write(reply, argument));
    }
  }

  private static void write(Replies reply, Argument argument) {
    boolean isToken = argument.type() == Argument.Type.PURE_TOKEN;
    reply.map(isToken || !argument.parts().isEmpty() ? 4 : 3);
    reply.field("name", argument.name().toLowerCase(Locale.ROOT));
    reply.field("type", argument.type().name().toLowerCase(Locale.ROOT).replace('_', '-'));
    if (isToken) {
      reply.field("token", argument.name());
    }
    reply.bulk("flags");
    reply.set((argument.optional() ? 1 : 0) + (argument.multiple() ? 1 : 0));
    if (argument.optional()) {
      reply.status("optional");
    }
    if (argument.multiple()) {
      reply.status("multiple");
    }
    writeArguments(reply, argument.parts());
  }
}
