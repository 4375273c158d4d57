package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.config.RenamedCommands;
import io.baton.protocol.Glob;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.command.KeySpec;
import io.baton.protocol.resp.Request;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** COMMAND and every HELP, which answer from the declarations. */
public final class CatalogCommands {
  private final CommandTable<Command> commands;
  private final RenamedCommands renamed;

  /** A renamed command is listed under its declared name, since its new one may be a secret. */
  private final List<CommandSpec> enabled;

  private final List<CommandSpec> topLevel;

  public CatalogCommands(CommandTable<Command> commands, RenamedCommands renamed) {
    this.commands = commands;
    this.renamed = renamed;
    enabled = CommandSpecs.ALL.stream().filter(spec -> !renamed.isDisabled(spec)).toList();
    topLevel = enabled.stream().filter(spec -> !spec.isSubcommand()).toList();
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("command", this::info)
        .add("command|count", call -> call.reply().integer(topLevel.size()))
        .add("command|info", this::info)
        .add("command|docs", this::docs)
        .add("command|list", this::list)
        .add("command|getkeys", call -> keys(call, /* withUses= */ false))
        .add("command|getkeysandflags", call -> keys(call, /* withUses= */ true));
    for (CommandSpec spec : CommandSpecs.ALL) {
      if (!CommandSpecs.subcommandsOf(spec).isEmpty()) {
        handlers.add(spec.name() + "|help", call -> help(call.reply(), spec));
      }
    }
  }

  private void info(Call call) {
    Replies reply = call.reply();
    if (call.count() <= 2) {
      CommandInfo.writeAll(reply, topLevel);
      return;
    }
    reply.array(call.count() - 2);
    for (String name : call.texts(2)) {
      renamed.find(name).ifPresentOrElse(spec -> CommandInfo.write(reply, spec), reply::nil);
    }
  }

  private void docs(Call call) {
    List<CommandSpec> asked =
        call.texts(2).stream().flatMap(name -> renamed.find(name).stream()).toList();
    CommandDocs.writeAll(call.reply(), call.count() == 2 ? topLevel : asked);
  }

  private void list(Call call) {
    Options options = new Options(call, 2);
    Predicate<CommandSpec> wanted = options.take("FILTERBY") ? filter(options) : _ -> true;
    options.end();
    List<String> names = enabled.stream().filter(wanted).map(CommandSpec::name).toList();
    call.reply().array(names.size());
    names.forEach(call.reply()::bulk);
  }

  private static Predicate<CommandSpec> filter(Options options) {
    String kind = options.nextText().toUpperCase(Locale.ROOT);
    String value = options.nextText();
    return switch (kind) {
      case "ACLCAT" ->
          spec -> spec.categories().stream().anyMatch(c -> c.name().equalsIgnoreCase(value));
      case "PATTERN" -> {
        Glob glob = Glob.forNames(value);
        yield spec -> glob.matches(spec.name());
      }
      case "MODULE" -> _ -> false;
      default -> throw CommandException.syntax();
    };
  }

  private void keys(Call call, boolean withUses) {
    Request request =
        new Request()
            .set(IntStream.range(2, call.count()).mapToObj(i -> call.arg(i).toArray()).toList());
    Command command = commands.find(request);
    if (command == null) {
      throw new CommandException("ERR Invalid command specified");
    }
    CommandSpec spec = command.spec();
    if (!spec.namesKeys()) {
      throw new CommandException("ERR The command has no key arguments");
    }
    if (!spec.accepts(request.count())) {
      throw new CommandException("ERR Invalid number of arguments specified for command");
    }
    KeyPositions positions = new KeyPositions();
    spec.findKeys(request, positions);
    // A script need not have any.
    if (positions.count() == 0 && !spec.categories().contains(AclCategory.SCRIPTING)) {
      throw new CommandException("ERR Invalid arguments specified for command");
    }
    Replies reply = call.reply();
    reply.array(positions.count());
    for (KeySpec run : spec.keysOf(request)) {
      for (int at = run.firstPosition(request); at <= run.lastPosition(request); at += run.step()) {
        if (withUses) {
          reply.array(2);
        }
        reply.bulk(request.array(), request.offset(at), request.length(at));
        if (withUses) {
          CommandInfo.writeUses(reply, run.usesIn(request));
        }
      }
    }
  }

  private static void help(Replies reply, CommandSpec container) {
    List<CommandSpec> subcommands = CommandSpecs.subcommandsOf(container);
    reply.array(1 + 2L * subcommands.size());
    reply.status(container.usage() + " <subcommand> [argument ...], with one of these:");
    for (CommandSpec subcommand : subcommands) {
      reply.status(subcommand.usage().substring(container.name().length() + 1));
      reply.status("    " + subcommand.summary());
    }
  }
}
