package io.baton.proxy.session;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.resp.Request;
import io.baton.proxy.session.CommandBinding.Ordering;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Gives each command the handler that its declared {@link ProxyPolicy} calls for. */
final class CommandBindings {
  private final Map<String, CommandBinding> emulated = new HashMap<>();
  private final CommandTable<CommandBinding> table;

  /** {@code proxyInfo} gives the lines of INFO's section on the proxy. */
  CommandBindings(Supplier<String> proxyInfo) {
    SessionCommands.addTo(this);

    ProxyTransaction.addTo(this);
    ProxySubscriptions.addTo(this);
    ProxyClientCommands.addTo(this);
    ProxyTrackingCommands.addTo(this);
    add(Ordering.ALONE, ShardCommands::configure, "config|set");
    add(Ordering.ALONE, new MergedInfo(proxyInfo)::run, "info");
    add(Ordering.ALONE, ClusterScan::run, "scan");
    add(Ordering.ALONE, ReplicaWait::run, "wait");
    add(Ordering.ALONE, ShardCommands::kill, "script|kill");
    add(Ordering.ALONE, ShardCommands::kill, "function|kill");
    table = CommandTable.of(CommandSpecs.ALL, this::bind);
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

  /** Registers the handler of a command that is declared as emulated. */
  void add(Ordering ordering, Consumer<ProxyCall> handler, String name) {
    CommandSpec spec =
        CommandSpecs.named(name)
            .filter(named -> named.proxy() instanceof ProxyPolicy.Emulated)
            .orElseThrow(() -> new IllegalStateException(name + " is not declared as emulated"));
    emulated.put(name, binding(spec, ordering, handler));
  }

  private CommandBinding bind(CommandSpec spec) {
    return switch (spec.proxy()) {
      case ProxyPolicy.ByKey _ ->
          binding(spec, Ordering.PIPELINED, call -> call.forward(call.slot(), call.effect()));

      case ProxyPolicy.AnyNode _ ->
          binding(
              spec,
              Ordering.PIPELINED,
              call ->
                  call.forward(
                      spec.has(CommandFlag.PUBSUB) ? call.channelSlot() : call.anySlot(),
                      call.effect()));
      case ProxyPolicy.Split(var merge) ->
          binding(spec, Ordering.PIPELINED, call -> SplitCommands.run(call, merge));
      case ProxyPolicy.Blocking(var timeout) ->
          binding(spec, Ordering.ALONE, call -> BlockingCommands.run(call, timeout));
      case ProxyPolicy.AllShards(var merge) ->
          binding(spec, Ordering.ALONE, call -> ShardCommands.onAll(call, merge));
      case ProxyPolicy.AllKeys(var merge) ->
          binding(spec, Ordering.ALONE, call -> ShardCommands.onAllKeys(call, merge));
      case ProxyPolicy.Emulated _ ->
          requireNonNull(emulated.get(spec.name()), "the proxy has no handler for " + spec.name());
      case ProxyPolicy.Refused(String reason) ->
          binding(
              spec,
              Ordering.LOCAL,
              _ -> {
                throw CommandRefusal.ofProxy(spec, reason);
              });
    };
  }

  private static CommandBinding binding(
      CommandSpec spec, Ordering ordering, Consumer<ProxyCall> handler) {
    return new CommandBinding(spec, ordering, effectOf(spec), handler);
  }

  /** Whatever is not known to be a read counts as a write, and so is never sent twice. */
  private static Effect effectOf(CommandSpec spec) {
    boolean reads = spec.has(CommandFlag.READONLY);
    return switch (spec.proxy()) {
      case ProxyPolicy.AnyNode _ -> Effect.READ_OF_PRIMARY;
      case ProxyPolicy.ByKey policy when reads && !policy.replicaMayServe() ->
          Effect.READ_OF_PRIMARY;
      default -> reads ? Effect.READ : Effect.WRITE;
    };
  }
}
