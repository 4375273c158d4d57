package io.baton.node.command.connection;

import static java.util.stream.Collectors.joining;

import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.ClientLabels;
import io.baton.node.client.ClientLine;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.peer.Capability;
import io.baton.protocol.peer.Maintenance;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** CLIENT: naming, describing and closing connections. */
public final class ClientCommands {
  private final Connections connections;
  private final Users users;

  public ClientCommands(Connections connections, Users users) {
    this.connections = connections;
    this.users = users;
  }

  public void addTo(Handlers handlers) {
    handlers
        .addContainer("client")
        .add("client|id", call -> call.reply().integer(Connection.of(call).id()))
        .add("client|setname", ClientCommands::setName)
        .add("client|getname", ClientCommands::getName)
        .add("client|setinfo", ClientCommands::setInfo)
        .add("client|capa", ClientCommands::announce)
        .add("client|maint_notifications", ClientCommands::chooseNotices)
        .add(
            "client|info", call -> call.reply().verbatim(describe(Connection.of(call), call.now())))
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
    Connection.of(call).labels().name = checkedName(call.text(2));
    call.reply().ok();
  }

  private static void getName(Call call) {
    String name = Connection.of(call).labels().name;
    if (name.isEmpty()) {
      call.reply().nil();
    } else {
      call.reply().bulk(name);
    }
  }

  private static void setInfo(Call call) {
    ClientLabels labels = Connection.of(call).labels();
    if (call.is(2, "LIB-NAME")) {
      labels.libraryName = checkedLabel(call.text(3), call.text(2));
    } else if (call.is(2, "LIB-VER")) {
      labels.libraryVersion = checkedLabel(call.text(3), call.text(2));
    } else {
      throw new CommandException("ERR Unrecognized option '" + call.text(2) + "'");
    }
    call.reply().ok();
  }

  private static void chooseNotices(Call call) {
    try {
      Connection.of(call).labels().maintenance =
          Maintenance.Wish.of(call.request(), call.reply().isResp3());
    } catch (IllegalArgumentException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
    call.reply().ok();
  }

  /** The protocol has a server ignore the capabilities that it does not know. */
  private static void announce(Call call) {
    Connection client = Connection.of(call);
    Set<Capability> granted = Capability.among(call.texts(2));
    if (client.isSubscriber()) {
      // Its subscriptions were made as those of an ordinary client.
      granted.remove(Capability.RELAY);
    }
    client.labels().capabilities.addAll(granted);
    granted.remove(Capability.REDIRECT);
    call.reply()
        .status(granted.stream().map(each -> " " + each.word()).collect(joining("", "OK", "")));
  }

  private void list(Call call) {
    List<Connection> listed = find(ClientFilter.parse(users, call, /* skipCaller= */ false));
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
      victims = find(ClientFilter.parse(users, call, /* skipCaller= */ true));
      call.reply().integer(victims.size());
    }
    // The caller may be among them, so its reply had to come first.
    victims.forEach(Connection::close);
  }

  private List<Connection> find(Predicate<Connection> filter) {
    return connections.all().stream().filter(filter).toList();
  }

  private String describe(Connection connection, long now) {
    return new ClientLine(connection).text(now);
  }
}
