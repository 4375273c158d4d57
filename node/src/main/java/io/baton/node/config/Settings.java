package io.baton.node.config;

import static io.baton.node.config.Directives.CLUSTER_CONFIG_FILE;
import static io.baton.node.config.Directives.CLUSTER_ENABLED;
import static io.baton.node.config.Directives.CLUSTER_PORT;
import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.Directives.REPLICAOF;
import static io.baton.node.config.Directives.SAVE;
import static io.baton.node.config.SecurityDirectives.ACLFILE;
import static io.baton.node.config.SecurityDirectives.TLS_CLUSTER;
import static io.baton.node.config.SecurityDirectives.TLS_PORT;
import static io.baton.node.config.SecurityDirectives.TLS_REPLICATION;
import static io.baton.node.config.Syntax.require;

import io.baton.store.Keyspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's value for every directive. Once the node runs, only its thread may use them. */
public final class Settings {
  private static final int BUS_PORT_OFFSET = 10_000;
  private static final long MAX_QUERY_BYTES = 1L << 30;

  private record Observer(Directive<?> directive, Runnable action) {}

  private final Object[] values = Directives.all().stream().map(Directive::defaultValue).toArray();
  private final List<Observer> observers = new ArrayList<>();
  private final BitSet assigned = new BitSet();

  private final List<UserLine> users = new ArrayList<>();
  private final RenamedCommands renamedCommands = new RenamedCommands();
  private BiConsumer<Settings, Set<Directive<?>>> trial = (_, _) -> {};
  private @Nullable Path file;
  private boolean saveLineSeen;

  @SuppressWarnings("unchecked") // Only values of a directive's own type are stored at its index.
  public <T> T get(Directive<T> directive) {
    return (T) values[directive.index];
  }

  /** Changes a value, whether or not CONFIG SET could. */
  public <T> void set(Directive<T> directive, T value) {
    assign(Map.of(directive, value));
  }

  /** Takes a secret that was read from elsewhere, and so is not for CONFIG REWRITE to write. */
  public void setSecret(Directive<String> directive, String value) {
    set(directive, value);
    assigned.clear(directive.index);
  }

  /**
   * Has every CONFIG SET tried first. The trial gets the settings as they would be and the
   * directives that were named, and refuses by throwing a {@link ConfigException}.
   */
  public void tryChangesWith(BiConsumer<Settings, Set<Directive<?>>> trial) {
    this.trial = this.trial.andThen(trial);
  }

  /** The {@code user} lines, in the order in which they were read. */
  public List<UserLine> users() {
    return List.copyOf(users);
  }

  public RenamedCommands renamedCommands() {
    return renamedCommands;
  }

  /** Runs an action whenever the directive has taken a different value. */
  public void onChange(Directive<?> directive, Runnable action) {
    observers.add(new Observer(directive, action));
  }

  /** The configuration file that the node was started with, if any. */
  public @Nullable Path file() {
    return file;
  }

  public void setFile(Path file) {
    this.file = file;
  }

  /** Whether the file, an argument or a command has set the directive, even to its default. */
  boolean wasGiven(Directive<?> directive) {
    return assigned.get(directive.index);
  }

  /** The directives that have been moved from their defaults, and have no effect. */
  public List<String> ignored() {
    return Directives.INERT.stream()
        .filter(directive -> !get(directive).equals(directive.defaultValue()))
        .map(Directive::name)
        .sorted()
        .toList();
  }

  /** The longest argument or string: proto-max-bulk-len, up to what the store can hold. */
  public long maxBulkBytes() {
    return Math.min(get(Directives.PROTO_MAX_BULK_LEN), Keyspace.MAX_STRING_BYTES);
  }

  /** The most unprocessed input: client-query-buffer-limit, up to what a buffer can hold. */
  public long maxQueryBytes() {
    return Math.min(get(Directives.CLIENT_QUERY_BUFFER_LIMIT), MAX_QUERY_BYTES);
  }

  /** Whether {@link #peerPort} is for TLS. In a cluster, so is the bus. */
  public boolean encryptsPeers() {
    return isClustered() ? get(TLS_CLUSTER) : get(TLS_REPLICATION);
  }

  /** Whether replication and slot moves use TLS. In a cluster without plain ports they have to. */
  public boolean encryptsReplication() {
    return get(TLS_REPLICATION) || (isClustered() && get(PORT) == 0);
  }

  /** The client port by which other nodes know this one. */
  public int peerPort() {
    return portFor(encryptsPeers());
  }

  /** The port at which this node's own replicas would reach it. */
  public int replicationPort() {
    return portFor(encryptsReplication());
  }

  private int portFor(boolean tls) {
    return (tls && get(TLS_PORT) != 0) || get(PORT) == 0 ? get(TLS_PORT) : get(PORT);
  }

  public boolean isClustered() {
    return get(Directives.CLUSTER_ENABLED);
  }

  public Path dataFile() {
    return get(Directives.DIR).resolve(get(Directives.DBFILENAME));
  }

  public Path clusterFile() {
    return get(DIR).resolve(get(CLUSTER_CONFIG_FILE));
  }

  /** The port of the cluster bus. */
  public int busPort() {
    return get(CLUSTER_PORT) == 0 ? peerPort() + BUS_PORT_OFFSET : get(CLUSTER_PORT);
  }

  /**
   * Applies one line of a configuration file. A later line overrides an earlier one, except that
   * {@code save} lines add up until an empty one clears them.
   *
   * @throws ConfigException if there is no such directive or its arguments are wrong
   */
  public void load(String name, List<String> arguments) {
    load(name, arguments, "", /* included= */ false);
  }

  /**
   * The same, for a configuration that has several sources.
   *
   * @param source the file that has the line, or empty for an argument
   * @param included whether that is another file than the one that CONFIG REWRITE replaces
   */
  public void load(String name, List<String> arguments, String source, boolean included) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    require(!lowerCase.equals("loadmodule"), "Baton has no modules");
    require(
        !lowerCase.equals("sentinel"), "Baton is no sentinel; its controller watches over groups");

    if (lowerCase.equals("rename-command")) {
      require(arguments.size() == 2, "wrong number of arguments");
      renamedCommands.rename(arguments.getFirst(), arguments.getLast());
      return;
    }
    if (lowerCase.equals("user")) {
      require(!arguments.isEmpty(), "wrong number of arguments");
      users.add(new UserLine(List.copyOf(arguments), source, included));
      return;
    }
    Directive<?> directive =
        Directives.named(name).orElseThrow(() -> new ConfigException("unknown directive"));
    if (directive.equals(SAVE)) {
      loadSavePoints(SAVE.syntax.parse(arguments));
    } else {
      assign(Map.of(directive, directive.syntax.parse(arguments)));
    }
    if (included && SecurityDirectives.secretNamed(name).isPresent()) {
      // It may be in a file of its own so that fewer can read it. CONFIG REWRITE leaves it there.
      assigned.clear(directive.index);
    }
  }

  private void loadSavePoints(List<SavePoint> points) {
    boolean add = saveLineSeen && !points.isEmpty();
    set(
        SAVE,
        add ? Stream.concat(get(SAVE).stream(), points.stream()).distinct().toList() : points);
    saveLineSeen = true;
  }

  /** How the values contradict each other, if they do. */
  public List<String> conflicts() {
    List<String> found = new ArrayList<>();
    BiConsumer<Boolean, String> rule =
        (holds, conflict) -> {
          if (!holds) {
            found.add(conflict);
          }
        };
    rule.accept(
        !get(ProcessDirectives.UNIXSOCKET).isEmpty()
            || (peerPort() != 0 && !get(Directives.BIND).isEmpty()),
        (peerPort() == 0
                ? "port is 0, and there is no tls-port or"
                : "bind is empty, and there is no")
            + " unixsocket");
    rule.accept(
        get(PORT) == 0 || !get(PORT).equals(get(TLS_PORT)), "port and tls-port must differ");
    rule.accept(
        users.isEmpty() || get(ACLFILE).isEmpty(),
        "users are defined by user lines or in an aclfile, not both");
    if (get(CLUSTER_ENABLED)) {
      rule.accept(
          !get(TLS_REPLICATION) || get(TLS_PORT) != 0,
          "in a cluster, tls-replication needs a tls-port");

      rule.accept(
          get(get(TLS_CLUSTER) ? TLS_PORT : PORT) != 0,
          get(TLS_CLUSTER) ? "tls-cluster needs a tls-port" : "port 0 needs tls-cluster yes");
      rule.accept(
          get(REPLICAOF).isEmpty(),
          "replicaof is not allowed in cluster mode; use CLUSTER REPLICATE");
      rule.accept(
          busPort() <= Syntaxes.MAX_PORT,
          "the cluster bus would need port " + busPort() + "; lower port or set cluster-port");
      rule.accept(
          busPort() != get(PORT) && busPort() != get(TLS_PORT),
          "port and cluster-port must differ");
    }
    return found;
  }

  /** CONFIG GET: the value under each current or old name that is wanted. Names are lower case. */
  public Map<String, String> configGet(Predicate<String> wanted) {
    var found = new LinkedHashMap<String, String>();
    for (Directive<?> directive : Directives.all()) {
      directive.names().stream().filter(wanted).forEach(name -> found.put(name, text(directive)));
    }
    return found;
  }

  /** A value as CONFIG GET shows it. */
  public <T> String text(Directive<T> directive) {
    return directive.syntax.format(get(directive));
  }

  /**
   * CONFIG SET: applies all of the pairs of name and value, or none.
   *
   * @throws ConfigException with the text of the error reply, less its "ERR "
   */
  public void configSet(List<String> namesAndValues) {
    configSet(namesAndValues, /* local= */ false);
  }

  /** The same, for a client that may be on this machine. */
  public void configSet(List<String> namesAndValues, boolean local) {
    require(namesAndValues.size() % 2 == 0, "syntax error");
    var changes = new LinkedHashMap<Directive<?>, Object>();
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      String name = namesAndValues.get(i);
      Directive<?> directive = Directives.named(name).orElseThrow(() -> unknownOption(name));
      try {
        require(
            directive.access != Directive.Access.PROTECTED || mayChangeProtected(local),
            "can't set protected config");
        require(directive.access != Directive.Access.IMMUTABLE, "can't set immutable config");
        require(!changes.containsKey(directive), "duplicate parameter");
        changes.put(directive, directive.syntax.parse(List.of(namesAndValues.get(i + 1))));
      } catch (ConfigException e) {
        throw new ConfigException(
            "CONFIG SET failed (possibly related to argument '" + name + "') - " + e.getMessage());
      }
    }
    changes.computeIfPresent(DIR, (_, path) -> get(DIR).resolve((Path) path).normalize());
    var changed = new Settings();
    System.arraycopy(values, 0, changed.values, 0, values.length);
    changed.assign(changes);
    List<String> conflicts = changed.conflicts();
    require(conflicts.isEmpty(), "CONFIG SET failed - " + String.join("; ", conflicts));
    trial.accept(changed, changes.keySet());
    assign(changes);
  }

  private boolean mayChangeProtected(boolean local) {
    return switch (get(SecurityDirectives.ENABLE_PROTECTED_CONFIGS)) {
      case NO -> false;
      case YES -> true;
      case LOCAL -> local;
    };
  }

  private static ConfigException unknownOption(String name) {
    return new ConfigException(
        "Unknown option or number of arguments for CONFIG SET - '" + name + "'");
  }

  /** Stores every value before any observer runs, so that none sees half of a change. */
  private void assign(Map<Directive<?>, Object> changes) {
    var changed = new ArrayList<Directive<?>>();
    changes.forEach(
        (directive, given) -> {
          Object value =
              given instanceof OutputLimits some
                  ? some.over(get(Directives.CLIENT_OUTPUT_BUFFER_LIMIT))
                  : given;
          assigned.set(directive.index);
          if (!value.equals(values[directive.index])) {
            values[directive.index] = value;
            changed.add(directive);
          }
        });
    for (Observer observer : List.copyOf(observers)) {
      if (changed.contains(observer.directive())) {
        observer.action().run();
      }
    }
  }
}
