package io.baton.node.command.access;

import io.baton.node.access.ByteText;
import io.baton.node.access.Denial;
import io.baton.node.access.RuleException;
import io.baton.node.access.Selector;
import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.dispatch.DenialLog;
import io.baton.node.host.Environment;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.Request;
import io.baton.runtime.Worker;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ACL. */
public final class AclCommands {
  private static final int USUAL_PASSWORD_BITS = 256;
  private static final int MAX_PASSWORD_BITS = 4096;
  private static final int USUAL_LOG_ENTRIES = 10;

  private final Environment environment;
  private final CommandTable<Command> commands;
  private final AclCheck aclCheck;
  private @Nullable Worker files;
  private final Users users;

  public AclCommands(
      Environment environment, CommandTable<Command> commands, Users users, AclCheck aclCheck) {
    this.users = users;
    this.environment = environment;
    this.commands = commands;
    this.aclCheck = aclCheck;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("acl")
        .add("acl|setuser", this::set)
        .add("acl|deluser", this::delete)
        .add("acl|getuser", this::describe)
        .add("acl|users", call -> list(call.reply(), users().all().stream().map(User::name)))
        .add("acl|list", call -> list(call.reply(), users().all().stream().map(User::line)))
        .add("acl|load", this::load)
        .add("acl|save", this::save)
        .add("acl|log", this::log)
        .add("acl|dryrun", this::dryRun)
        .add("acl|whoami", call -> text(call.reply(), Connection.of(call).login().user().name()))
        .add("acl|cat", AclCommands::categories)
        .add("acl|genpass", this::makePassword);
  }

  private void set(Call call) {
    try {
      users().set(word(call, 2), words(call, 3));
    } catch (RuleException e) {
      throw new CommandException(error(e));
    }
    call.reply().ok();
  }

  private void delete(Call call) {
    try {
      call.reply().integer(users().delete(words(call, 2)));
    } catch (RuleException e) {
      throw new CommandException(error(e));
    }
  }

  private void describe(Call call) {
    Replies reply = call.reply();
    User user = users().named(word(call, 2));
    if (user == null) {
      reply.nil();
      return;
    }
    List<Selector> selectors = user.selectors();
    reply.map(3 + selectors.getFirst().fields().size());
    reply.bulk("flags");
    reply.set(user.flags().size());
    user.flags().forEach(reply::bulk);
    reply.bulk("passwords");
    list(reply, user.passwordHashes().stream());
    selectors.getFirst().fields().forEach((name, rules) -> field(reply, name, rules));
    reply.bulk("selectors");
    reply.array(selectors.size() - 1);
    for (Selector further : selectors.subList(1, selectors.size())) {
      reply.map(further.fields().size());
      further.fields().forEach((name, rules) -> field(reply, name, rules));
    }
  }

  private void load(Call call) {
    Path file = requireFile(call);
    var content = new StringBuilder();
    Deferred deferred = Connection.of(call).defer();
    files()
        .submit(
            () -> content.append(Users.read(file, environment.disk())),
            () -> {
              try {
                users().load(content.toString());
                deferred.reply(Replies::ok);
              } catch (RuleException e) {
                deferred.fail(error(e) + ". No user was changed");
              }
            },
            cause -> deferred.fail("ERR Error loading ACLs: " + cause.getMessage()));
  }

  private void save(Call call) {
    Path file = requireFile(call);
    String content =
        users().all().stream().map(User::line).collect(Collectors.joining("\n", "", "\n"));
    Deferred deferred = Connection.of(call).defer();
    files()
        .submit(
            () -> environment.disk().save(file, ByteText.bytes(content)),
            () -> deferred.reply(Replies::ok),
            cause -> deferred.fail("ERR Error saving ACLs: " + cause.getMessage()));
  }

  private Path requireFile(Call call) {
    Path file = users().file();
    if (file == null) {
      throw new CommandException(
          "ERR This instance is not configured to use an ACL file. CONFIG REWRITE keeps its users"
              + " in the configuration file.");
    }
    if (!call.mayBlock()) {
      throw new CommandException("ERR this command waits for the disk, so not in a transaction");
    }
    return file;
  }

  private void log(Call call) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    Replies reply = call.reply();
    if (call.count() == 3 && call.is(2, "RESET")) {
      aclCheck.log().clear();
      reply.ok();
      return;
    }
    List<DenialLog.Entry> entries =
        aclCheck.log().latest(call.count() == 3 ? Math.max(0, call.integer(2)) : USUAL_LOG_ENTRIES);
    reply.array(entries.size());
    for (DenialLog.Entry entry : entries) {
      reply.map(10);
      reply.field("count", entry.count());
      reply.field("reason", lowerCase(entry.subject().reason()));
      reply.field("context", lowerCase(entry.subject().context()));
      field(reply, "object", entry.subject().object());
      field(reply, "username", entry.subject().user());
      reply.bulk("age-seconds");
      reply.decimal(Math.max(0, call.now() - entry.updatedMillis()) / 1000.0);
      reply.field("client-info", entry.client());
      reply.field("entry-id", entry.id());
      reply.field("timestamp-created", entry.createdMillis());
      reply.field("timestamp-last-updated", entry.updatedMillis());
    }
  }

  private void dryRun(Call call) {
    User user = users().named(word(call, 2));
    if (user == null) {
      throw new CommandException("ERR User '" + call.text(2) + "' not found");
    }
    Request request = new Request().set(call.arguments().subList(3, call.count()));
    Command command = commands.find(request);
    if (command == null) {
      throw new CommandException("ERR Command '" + call.text(3) + "' not found");
    }
    if (!command.spec().accepts(request.count())) {
      throw CommandException.wrongArity(command.spec().name());
    }
    Denial denial = user.check(command.spec(), request, call.database().index());
    if (denial == null) {
      call.reply().ok();
    } else {
      call.reply().bulk(denial.inFull(user));
    }
  }

  private static void categories(Call call) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    if (call.count() == 2) {
      list(call.reply(), Stream.of(AclCategory.values()).map(AclCommands::lowerCase));
      return;
    }
    AclCategory category =
        AclCategory.named(call.text(2))
            .orElseThrow(() -> new CommandException("ERR Unknown category '" + call.text(2) + "'"));
    list(call.reply(), category.commands().stream().map(CommandSpec::name));
  }

  private void makePassword(Call call) {
    if (call.count() > 3) {
      throw CommandException.subcommandSyntax(call);
    }
    long bits = call.count() == 3 ? call.integer(2) : USUAL_PASSWORD_BITS;
    if (bits < 1 || bits > MAX_PASSWORD_BITS) {
      throw new CommandException(
          "ERR ACL GENPASS argument must be the number of bits for the output password, a positive"
              + " number up to 4096");
    }
    byte[] random = environment.host().unguessableBytes(Math.ceilDiv((int) bits, Byte.SIZE));
    call.reply().bulk(HexFormat.of().formatHex(random).substring(0, Math.ceilDiv((int) bits, 4)));
  }

  private Users users() {
    return users;
  }

  private Worker files() {
    if (files == null) {
      files = environment.workers().get();
    }
    return files;
  }

  private static String error(RuleException refusal) {
    return "ERR " + refusal.getMessage();
  }

  private static String word(Call call, int position) {
    return ByteText.of(call.arg(position).toArray());
  }

  private static List<String> words(Call call, int from) {
    return IntStream.range(from, call.count()).mapToObj(at -> word(call, at)).toList();
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static void list(Replies reply, Stream<String> texts) {
    List<String> all = texts.toList();
    reply.array(all.size());
    all.forEach(each -> text(reply, each));
  }

  private static void field(Replies reply, String name, String value) {
    reply.bulk(name);
    text(reply, value);
  }

  private static void text(Replies reply, String text) {
    reply.bulk(ByteText.bytes(text));
  }
}
