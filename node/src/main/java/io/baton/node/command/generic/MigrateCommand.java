package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.command.Options;
import io.baton.node.config.Settings;
import io.baton.node.data.KeyName;
import io.baton.node.migrate.Destination;
import io.baton.node.migrate.Order;
import io.baton.node.migrate.Transfers;
import io.baton.node.move.Moves;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import io.baton.store.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MIGRATE, which moves keys to another server. Only its own client waits for it. */
public final class MigrateCommand {
  private static final int MAX_PORT = 65_535;
  private static final int MAX_HOST_LENGTH = 255;
  private static final long DEFAULT_TIMEOUT_MILLIS = 1000;

  private final Settings settings;
  private final ReplicationStream stream;
  private final Transfers transfers;
  private final @Nullable Moves moves;

  public MigrateCommand(
      Settings settings, ReplicationStream stream, Transfers transfers, @Nullable Moves moves) {
    this.settings = settings;
    this.stream = stream;
    this.transfers = transfers;
    this.moves = moves;
  }

  public void addTo(Handlers handlers) {
    handlers.add("migrate", this::migrate);
  }

  private void migrate(Call call) {
    Order order = parse(call);
    if (order.keys().isEmpty()) {
      call.reply().status("NOKEY");
      return;
    }
    if (!call.mayBlock()) {
      throw new CommandException(
          "ERR MIGRATE cannot wait for its target in a transaction or script");
    }
    if (moves != null && moves.isMoving(SlotSet.of(call.slot()))) {
      throw new CommandException("ERR Slot export in progress.");
    }
    order.keys().forEach(key -> requireSendable(call, key));
    Connection client = Connection.of(call);
    Connection.Deferred deferred = client.defer();
    transfers.start(
        order,
        reply -> {
          client.wroteUpTo(stream.offset());
          if (reply instanceof Reply.Failure(String error)) {
            deferred.fail(error);
          } else {
            deferred.reply(Replies::ok);
          }
        });
  }

  /** A value travels whole, in one request. */
  private void requireSendable(Call call, KeyName key) {
    Entry entry = call.database().keyspace().find(key.key());
    if (entry != null && entry.memoryBytes() > settings.maxQueryBytes()) {
      throw new CommandException(
          "ERR A value of "
              + entry.memoryBytes()
              + " bytes exceeds client-query-buffer-limit. CLUSTER MIGRATESLOTS moves any size");
    }
  }

  private static Order parse(Call call) {
    boolean copy = false;
    boolean replace = false;
    List<Reply.Bulk> credentials = List.of();
    Options options = new Options(call, 6);
    while (options.hasNext()) {
      if (options.take("COPY")) {
        copy = true;
      } else if (options.take("REPLACE")) {
        replace = true;
      } else if (options.take("AUTH", 1)) {
        credentials = List.of(nextBytes(call, options));
      } else if (options.take("AUTH2", 2)) {
        credentials = List.of(nextBytes(call, options), nextBytes(call, options));
      } else if (!options.take("KEYS")) {
        throw CommandException.syntax();
      } else if (call.arg(3).length() > 0) {
        throw new CommandException(
            "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
      } else {
        break;
      }
    }
    long timeout = call.integer(5);
    Destination destination = new Destination(endpoint(call), call.integer(4), credentials);
    List<KeyName> keys =
        call.keyNames().stream()
            .distinct()
            .filter(name -> call.database().peek(name.key()) != null)
            .toList();
    return new Order(
        destination,
        keys,
        timeout > 0 ? Math.min(timeout, Integer.MAX_VALUE) : DEFAULT_TIMEOUT_MILLIS,
        copy,
        replace);
  }

  private static Endpoint endpoint(Call call) {
    String host = call.text(1);
    if (host.isEmpty() || host.length() > MAX_HOST_LENGTH) {
      throw new CommandException("ERR Invalid host name or address");
    }
    return new Endpoint(host, (int) call.integer(2, 1, MAX_PORT, "ERR Invalid port"));
  }

  private static Reply.Bulk nextBytes(Call call, Options options) {
    return new Reply.Bulk(call.arg(options.next()).toArray());
  }
}
