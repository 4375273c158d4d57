package io.baton.node.client;

import io.baton.node.Node;
import io.baton.node.Stats.Counter;
import io.baton.node.command.Call;
import io.baton.node.command.Command;
import io.baton.node.command.CommandException;
import io.baton.node.data.Holds.Hold;
import io.baton.store.StoreFullException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes a client's call through its checks to its handler, and turns refusals into replies. */
final class Dispatcher {
  /** How much of a client's input an error quotes. */
  private static final int MAX_QUOTED = 128;

  private final Node node;
  private final Router router;

  Dispatcher(Node node) {
    this.node = node;
    this.router = new Router(node);
  }

  /** Answers the call, or does nothing at all and returns the hold that it must wait for. */
  @Nullable Hold dispatch(Call call) {
    Command command = call.command();
    try {
      if (command == null) {
        refuseUnknown(call);
        return null;
      }
      if (!command.spec().accepts(call.count())) {
        throw CommandException.wrongArity(command.spec().name());
      }
      Hold hold = router.route(call, command.spec());
      if (hold == null) {
        run(call, command);
      }
      return hold;
    } catch (CommandException e) {
      fail(call, e.reply());
    } catch (StoreFullException e) {
      fail(call, "OOM " + e.getMessage());
    }
    return null;
  }

  private void run(Call call, Command command) {
    long effectsBefore = call.session().effects().count();
    call.connection().starting(command);
    node.stats().count(Counter.TOTAL_COMMANDS_PROCESSED);
    command.handler().run(call);
    if (call.session().effects().count() != effectsBefore) {
      call.connection().wroteUpTo(node.replication().offset());
    }
  }

  private void fail(Call call, String error) {
    node.stats().count(Counter.TOTAL_ERROR_REPLIES);
    call.reply().error(error);
  }

  private void refuseUnknown(Call call) {
    if (call.count() == 0) {
      return;
    }
    if (call.is(0, "POST") || call.is(0, "Host:")) {
      // A web page can make a browser send this, with commands in the body.
      node.log().warn("Closed the connection from {}: it spoke HTTP", call.connection().remote());
      call.connection().close();
    } else if (node.commands().knowsFirstWord(call.request())) {
      String name = call.text(0).toUpperCase(Locale.ROOT);
      fail(call, "ERR unknown subcommand '%s'. Try %s HELP.".formatted(quote(call, 1, 0), name));
    } else {
      StringBuilder arguments = new StringBuilder();
      for (int i = 1; i < call.count() && arguments.length() < MAX_QUOTED; i++) {
        String argument = quote(call, i, arguments.length());
        arguments.append('\'').append(argument).append("' ");
      }
      String name = quote(call, 0, 0);
      fail(call, "ERR unknown command '" + name + "', with args beginning with: " + arguments);
    }
  }

  private static String quote(Call call, int position, int alreadyQuoted) {
    String text = call.text(position);
    return text.substring(0, Math.min(text.length(), MAX_QUOTED - alreadyQuoted));
  }
}
