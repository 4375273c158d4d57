package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.ProxySupport;
import io.baton.protocol.resp.Request;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Gives each command of the shared table its handler. Most are routed by their keys alone. */
public final class CommandBindings {
  /** Commands without keys that any node can answer. */
  private static final Pattern ANY_NODE =
      Pattern.compile(
          "time|echo|acl\\|(whoami|cat|genpass)|command.*|config\\|get|script\\|show|function\\|(list|dump|stats)|pubsub\\|(channels|numsub|numpat)|.*\\|help");

  private final Map<String, CommandBinding> special = new HashMap<>();
  private final Map<String, CommandSpec> specs =
      CommandSpecs.ALL.stream().collect(Collectors.toMap(CommandSpec::name, spec -> spec));
  private final CommandTable<CommandBinding> table;

  /** {@code proxyInfo} gives the lines of INFO's section on the proxy. */
  public CommandBindings(Supplier<String> proxyInfo) {
    ConnectionCommands.addTo(this);
    SplitCommands.addTo(this);
    ShardCommands.addTo(this);
    BlockingCommands.addTo(this);
    Transaction.addTo(this);
    Subscriptions.addTo(this);
    add(Ordering.ALONE, new MergedInfo(proxyInfo)::run, "info");
    add(Ordering.ALONE, ClusterScan::run, "scan");
    add(Ordering.ALONE, ReplicaWait::run, "wait");
    table =
        CommandTable.of(
            CommandSpecs.ALL, spec -> special.getOrDefault(spec.name(), ordinary(spec)));
  }

  /** The command that a request names, if it has the right number of arguments and is supported. */
  CommandBinding find(Request request) {
    CommandBinding command = table.find(request);
    if (command == null) {
      throw new CommandRefusal(CommandErrors.unknown(request, table));
    }
    if (!command.spec().accepts(request.count())) {
      throw new CommandRefusal(CommandErrors.wrongArity(command.spec().name()));
    }
    return command;
  }

  void add(Ordering ordering, Consumer<Call> handler, String... names) {
    for (String name : names) {
      CommandSpec spec = requireNonNull(specs.get(name), name);
      special.put(name, new CommandBinding(spec, ordering, effectOf(spec), handler));
    }
  }

  /** A cursor or a cached script means nothing on another node. */
  private static Effect effectOf(CommandSpec spec) {
    if (!spec.has(CommandFlag.READONLY)) {
      return ANY_NODE.matcher(spec.name()).matches() ? Effect.READ_OF_PRIMARY : Effect.WRITE;
    }
    return spec.name().matches(".*scan|eval.*|fcall.*") ? Effect.READ_OF_PRIMARY : Effect.READ;
  }

  private CommandBinding ordinary(CommandSpec spec) {
    Effect effect = effectOf(spec);
    Optional<String> refusal = ProxySupport.refusal(spec);
    if (refusal.isPresent()) {
      return new CommandBinding(
          spec,
          Ordering.LOCAL,
          effect,
          _ -> {
            throw CommandRefusal.ofProxy(spec, refusal.get());
          });
    }
    boolean routable =
        !spec.keys().isEmpty()
            || effect != Effect.WRITE
            || !CommandSpecs.subcommandsOf(spec).isEmpty();
    if (!routable && !special.containsKey(spec.name())) {
      throw new IllegalStateException("the proxy has no way to route " + spec.name());
    }
    return new CommandBinding(
        spec, Ordering.PIPELINED, effect, call -> call.forward(call.slot(), call.effect()));
  }
}
