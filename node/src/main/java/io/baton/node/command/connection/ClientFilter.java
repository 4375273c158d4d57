package io.baton.node.command.connection;

import io.baton.node.access.ByteText;
import io.baton.node.access.Users;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.ClientLine;
import io.baton.node.client.Connection;
import io.baton.node.command.Options;
import io.baton.node.diagnostics.Addresses;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The filters of CLIENT LIST and CLIENT KILL. */
final class ClientFilter {
  private static final String NEGATION = "not-";

  private static final String KNOWN_FLAGS = "OSMPxbtRBdcuAUreTIiEN";

  private final Users users;
  private final Call call;
  private final Options options;

  private ClientFilter(Users users, Call call) {
    this.users = users;
    this.call = call;
    this.options = new Options(call, 2);
  }

  /** Passes the connections that pass every filter. SKIPME overrides {@code skipCaller}. */
  static Predicate<Connection> parse(Users users, Call call, boolean skipCaller) {
    return new ClientFilter(users, call).parseAll(skipCaller);
  }

  static Predicate<Connection> from(String address) {
    return having(connection -> Addresses.shown(connection.remote()), address);
  }

  private Predicate<Connection> parseAll(boolean skipCaller) {
    List<Predicate<Connection>> filters = new ArrayList<>();
    boolean skip = skipCaller;
    while (options.hasNext()) {
      String name = options.nextText().toLowerCase(Locale.ROOT);
      switch (name) {
        case "skipme" -> skip = yesOrNo();
        case "maxage" -> filters.add(atLeastSecondsSince(Connection::openedMillis, name));
        case "idle" -> filters.add(atLeastSecondsSince(Connection::activeMillis, name));
        default ->
            filters.add(
                name.startsWith(NEGATION)
                    ? negatable(name.substring(NEGATION.length())).negate()
                    : negatable(name));
      }
    }
    if (skip) {
      filters.add(connection -> !connection.equals(Connection.of(call)));
    }
    return connection -> filters.stream().allMatch(filter -> filter.test(connection));
  }

  private Predicate<Connection> negatable(String name) {
    return switch (name) {
      case "id" -> withIds();
      case "type" -> ofType(options.nextText());
      case "user" -> ofUser(options.nextText());
      case "flags" -> withLetters(name, KNOWN_FLAGS, ClientLine::flags);
      case "capa" -> withLetters(name, "r", ClientLine::capabilities);
      case "db" -> inDatabase();
      case "addr" -> from(options.nextText());
      case "laddr" -> having(connection -> Addresses.shown(connection.local()), options.nextText());
      case "ip" -> having(connection -> connection.remote().host(), options.nextText());
      case "name" -> having(connection -> connection.labels().name, options.nextText());
      case "lib-name" -> having(connection -> connection.labels().libraryName, options.nextText());
      case "lib-ver" ->
          having(connection -> connection.labels().libraryVersion, options.nextText());
      default -> throw CommandException.syntax();
    };
  }

  private Predicate<Connection> withLetters(
      String name, String known, Function<ClientLine, String> letters) {
    String wanted = options.nextText();
    if (!hasAll(known, wanted)) {
      throw new CommandException(
          "ERR Unknown " + name + " found in the provided filter: " + wanted);
    }
    return connection -> hasAll(letters.apply(new ClientLine(connection)), wanted);
  }

  private static boolean hasAll(String letters, String wanted) {
    return wanted.chars().allMatch(letter -> letters.indexOf(letter) >= 0);
  }

  private boolean yesOrNo() {
    boolean yes = options.take("YES");
    if (!yes && !options.take("NO")) {
      throw CommandException.syntax();
    }
    return yes;
  }

  private Predicate<Connection> atLeastSecondsSince(ToLongFunction<Connection> time, String name) {
    long seconds =
        call.integer(options.next(), "ERR " + name + " is not an integer or out of range");
    if (seconds <= 0) {
      throw new CommandException("ERR " + name + " should be greater than 0");
    }
    return connection -> (call.now() - time.applyAsLong(connection)) / 1000 >= seconds;
  }

  private Predicate<Connection> withIds() {
    Set<Long> ids = new HashSet<>();
    do {
      long id = call.integer(options.next(), "ERR syntax error");
      if (id <= 0) {
        throw new CommandException("ERR client-id should be greater than 0");
      }
      ids.add(id);
    } while (options.hasNextNumber());
    return connection -> ids.contains(connection.id());
  }

  private Predicate<Connection> inDatabase() {
    long index = call.integer(options.next(), "ERR DB is not an integer or out of range");
    int last = call.session().databases().size() - 1;
    if (index < 0 || index > last) {
      throw new CommandException("ERR DB number should be between 0 and " + last);
    }
    return connection -> connection.session().database().index() == index;
  }

  private static Predicate<Connection> ofType(String type) {
    Predicate<Connection> isReplica = connection -> connection.stream() instanceof Replica;
    Predicate<Connection> isPrimary =
        connection -> connection.stream() instanceof PrimaryLink.Listing;
    return switch (type.toLowerCase(Locale.ROOT)) {
      case "normal" -> isReplica.or(isPrimary).or(Connection::isSubscriber).negate();
      case "replica", "slave" -> isReplica;
      case "primary", "master" -> isPrimary;
      case "pubsub" -> Connection::isSubscriber;
      default -> throw new CommandException("ERR Unknown client type '" + type + "'");
    };
  }

  private Predicate<Connection> ofUser(String user) {
    String name = ByteText.of(user);
    if (users.named(name) == null) {
      throw new CommandException("ERR No such user '" + user + "'");
    }
    return having(connection -> connection.login().user().name(), name);
  }

  private static Predicate<Connection> having(Function<Connection, String> property, String value) {
    return connection -> property.apply(connection).equals(value);
  }
}
