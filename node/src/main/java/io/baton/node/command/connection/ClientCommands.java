package io.baton.node.command.connection;

import static java.util.stream.Collectors.joining;

import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.ClientLabels;
import io.baton.node.client.ClientLine;
import io.baton.node.client.Connection;
import io.baton.protocol.command.CommandErrors;
import java.util.List;
import java.util.function.Predicate;

/** CLIENT: naming, describing and closing connections. */
public final class ClientCommands {
  private final Node node;

  public ClientCommands(Node node) {
    this.node = node;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("client")
        .add("client|id", call -> call.reply().integer(call.connection().id()))
        .add("client|setname", ClientCommands::setName)
        .add("client|getname", ClientCommands::getName)
        .add("client|setinfo", ClientCommands::setInfo)
        .add("client|capa", ClientCommands::announce)
        .add("client|info", call -> call.reply().verbatim(describe(call.connection(), call.now())))
        .add("client|list", this::list)
        .add("client|kill", this::kill);
  }

  static String checkedName(String name) {
    return checkedLabel(name, "Client names");
  }

  private static String checkedLabel(String label, String kind) {
    String refusal = CommandErrors.forLabel(label, kind);
    if (refusal != null) {
      throw new CommandException(refusal);
    }
    return label;
  }

  private static void setName(Call call) {
    call.connection().labels().name = checkedName(call.text(2));
    call.reply().ok();
  }

  private static void getName(Call call) {
    String name = call.connection().labels().name;
    if (name.isEmpty()) {
      call.reply().nil();
    } else {
      call.reply().bulk(name);
    }
  }

  private static void setInfo(Call call) {
    ClientLabels labels = call.connection().labels();
    if (call.is(2, "LIB-NAME")) {
      labels.libraryName = checkedLabel(call.text(3), call.text(2));
    } else if (call.is(2, "LIB-VER")) {
      labels.libraryVersion = checkedLabel(call.text(3), call.text(2));
    } else {
      throw new CommandException("ERR Unrecognized option '" + call.text(2) + "'");
    }
    call.reply().ok();
  }

  /** The protocol has a server ignore the capabilities that it does not know. */
  private static void announce(Call call) {
    call.connection().labels().followsRedirects |=
        call.texts(2).stream().anyMatch("redirect"::equalsIgnoreCase);
    call.reply().ok();
  }

  private void list(Call call) {
    List<Connection> listed = find(ClientFilter.parse(node, call, /* skipCaller= */ false));
    call.reply().verbatim(listed.stream().map(c -> describe(c, call.now())).collect(joining()));
  }

  private void kill(Call call) {
    List<Connection> victims;
    if (call.count() == 3) {
      victims = find(ClientFilter.from(call.text(2)));
      if (victims.isEmpty()) {
        throw new CommandException("ERR No such client");
      }
      call.reply().ok();
    } else {
      victims = find(ClientFilter.parse(node, call, /* skipCaller= */ true));
      call.reply().integer(victims.size());
    }
    // The caller may be among them, so its reply had to come first.
    victims.forEach(Connection::close);
  }

  private List<Connection> find(Predicate<Connection> filter) {
    return node.connections().all().stream().filter(filter).toList();
  }

  private String describe(Connection connection, long now) {
    return new ClientLine(node, connection).text(now);
  }
}
