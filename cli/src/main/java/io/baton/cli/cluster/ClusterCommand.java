package io.baton.cli.cluster;

import static java.util.Objects.requireNonNull;

import io.baton.cli.access.TlsOptions;
import io.baton.controller.model.Addresses;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Request;
import io.baton.runtime.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The syntax of {@code baton cluster}. Each command hands its request to a {@link Dialogue}. */
@Command(
    name = "cluster",
    subcommands = {ConfigCommand.class, AclCommand.class},
    description = {
      "Create, scale and maintain a cluster, through its controller.",
      "",
      "A NODE is HOST:PORT, or a node's ID or its first 6 digits or more. A command",
      "that changes something prints its plan and asks first.",
      ""
    })
public final class ClusterCommand {
  private static final String BY = "What to even out: slots (default), keys, memory or load.";

  @Option(
      names = "--controller",
      paramLabel = "HOST:PORT",
      split = ",",
      scope = ScopeType.INHERIT,
      description = "Any of the controller's members (default: 127.0.0.1:7380).")
  @Nullable List<Endpoint> controllers;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "Which standalone group, if the controller manages several.")
  @Nullable String group;

  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      description = "Print one JSON document, as the API gives it.")
  boolean json;

  @Mixin final TokenOptions token = new TokenOptions();

  @Mixin final TlsOptions tls = new TlsOptions();

  @Spec @Nullable CommandSpec spec;

  /** On or off. */
  enum Switch {
    ON,
    OFF
  }

  @Command(name = "create", description = "Form a cluster of empty nodes.")
  int create(
      @Parameters(paramLabel = "NODE", arity = "1..*") List<String> nodes,
      @Option(
              names = "--replicas",
              paramLabel = "N",
              description = "Replicas per shard (default: 0).")
          int replicas,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Create(nodes, replicas));
  }

  @Command(
      name = "apply",
      description = "Create, scale or replace until the cluster or group is as FILE says.")
  int apply(
      @Parameters(
              paramLabel = "FILE",
              description = "YAML with shards, replicas and a list of nodes.")
          Path file,
      @Option(
              names = "--if-removing",
              description = "Stop once all nodes are in FILE, so that other machines may go.")
          boolean ifRemoving,
      @Mixin ChangeOptions options) {
    return converse(
        dialogue -> dialogue.apply(new LayoutFile(file).read().ifRemoving(ifRemoving), options));
  }

  @Command(name = "adopt", description = "Manage the cluster or standalone group that NODE is in.")
  int adopt(
      @Parameters(paramLabel = "NODE") String node,
      @Option(
              names = "--name",
              paramLabel = "NAME",
              description = "What a standalone group is called, by Sentinel clients too.")
          @Nullable String name,
      @Mixin ChangeOptions options) {
    group = name == null ? group : name;
    return change(options, () -> new Request.Adopt(node));
  }

  @Command(name = "add-shard", description = "Join empty nodes as a shard, and give it its share.")
  int addShard(
      @Parameters(index = "0", paramLabel = "PRIMARY") String primary,
      @Parameters(index = "1..*", arity = "0..*", paramLabel = "REPLICA")
          @Nullable List<String> replicas,
      @Option(names = "--by", paramLabel = "MEASURE", description = BY) @Nullable Measure by,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.AddShard(primary, replicas, by));
  }

  @Command(
      name = "remove-shard",
      description = "Move the slots off NODE's shard, and take its nodes out.")
  int removeShard(
      @Parameters(paramLabel = "NODE") String node,
      @Option(names = "--by", paramLabel = "MEASURE", description = BY) @Nullable Measure by,
      @Option(names = "--lost", description = "The shard is gone for good: give up its data.")
          boolean lost,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.RemoveShard(node, by, lost));
  }

  @Command(name = "add-replica", description = "Join an empty node as a replica.")
  int addReplica(
      @Parameters(index = "0", paramLabel = "NODE") String node,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "PRIMARY",
              description = "Any node of the shard (default: the shard with the fewest replicas).")
          @Nullable String primary,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.AddReplica(node, primary));
  }

  @Command(name = "remove-node", description = "Take out a replica, or a primary without slots.")
  int removeNode(@Parameters(paramLabel = "NODE") String node, @Mixin ChangeOptions options) {
    return change(options, () -> new Request.RemoveNode(node));
  }

  @Command(name = "move", description = "Move particular slots to a shard.")
  int move(
      @Parameters(paramLabel = "SLOTS", description = "Such as 0-99,200.") String slots,
      @Option(
              names = "--to",
              paramLabel = "NODE",
              required = true,
              description = "Any node of the shard.")
          String to,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Move(Addresses.slots(slots), to));
  }

  @Command(name = "rebalance", description = "Give every shard its share.")
  int rebalance(
      @Option(names = "--by", paramLabel = "MEASURE", description = BY) @Nullable Measure by,
      @Option(
              names = "--weight",
              paramLabel = "NODE=WEIGHT",
              split = ",",
              description = "A shard's weight from now on (at first 1). With 0 it gets no slots.")
          @Nullable Map<String, Double> weights,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Rebalance(by, weights));
  }

  @Command(name = "auto-rebalance", description = "Turn automatic rebalancing on or off.")
  int autoRebalance(
      @Parameters(paramLabel = "on|off") Switch state,
      @Option(
              names = "--by",
              paramLabel = "MEASURE",
              description = "slots, keys, memory (at first) or load.")
          @Nullable Measure by,
      @Option(
              names = "--threshold",
              paramLabel = "PERCENT",
              description = "How far from its share a shard may be (at first 20).")
          @Nullable Integer threshold,
      @Option(
              names = "--cooldown",
              paramLabel = "SECONDS",
              description = "The rest after any job that moved slots (at first 600).")
          @Nullable Integer cooldown,
      @Mixin ChangeOptions options) {
    return change(
        options, () -> new Request.AutoRebalance(state == Switch.ON, by, threshold, cooldown));
  }

  @Command(
      name = "switchover",
      description = "Promote NODE if it is a replica, or else its best replica.")
  int switchover(@Parameters(paramLabel = "NODE") String node, @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Switchover(node));
  }

  @Command(name = "drain", description = "Take all work off NODE, so that it can be stopped.")
  int drain(@Parameters(paramLabel = "NODE") String node, @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Drain(node));
  }

  @Command(name = "undrain", description = "Put a drained node back in service.")
  int undrain(@Parameters(paramLabel = "NODE") String node, @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Undrain(node));
  }

  @Command(name = "restart", description = "Restart every node in turn, as for an upgrade.")
  int restart(
      @Option(
              names = "--exec",
              paramLabel = "COMMAND",
              required = true,
              description =
                  "A shell command that restarts the node $BATON_NODE, or $BATON_HOST and"
                      + " $BATON_PORT.")
          String command,
      @Option(
              names = "--timeout",
              paramLabel = "DURATION",
              defaultValue = "10m",
              description = "For the command, and for a node to catch up after it (default: 10m).")
          Duration limit,
      @Mixin Consent consent) {
    return converse(dialogue -> dialogue.restart(command, limit, consent));
  }

  @Command(name = "settle", description = "End a move whose other shard is lost for good.")
  int settle(
      @Parameters(paramLabel = "JOB", description = "A job's number, or a move's name on a node.")
          String job,
      @Mixin ChangeOptions options) {
    return change(options, () -> new Request.Settle(job));
  }

  @Command(
      name = "status",
      description = "Show the shards, the open jobs and what the doctor finds.")
  int status() {
    return converse(Dialogue::status);
  }

  @Command(name = "events", description = "Show what has happened: failures, failovers and jobs.")
  int events() {
    return converse(Dialogue::events);
  }

  @Command(name = "jobs", description = "List the jobs, or show the steps of one.")
  int jobs(
      @Parameters(paramLabel = "JOB", arity = "0..1") @Nullable Long job,
      @Option(names = "--wait", description = "Follow JOB, or else the latest, to its end.")
          boolean follow) {
    return converse(dialogue -> follow ? dialogue.follow(job) : dialogue.jobs(job));
  }

  @Command(
      name = "cancel",
      description = "Stop a job. Open moves roll back, and finished ones stay.")
  int cancel(
      @Parameters(paramLabel = "JOB") long job,
      @Option(
              names = {"-y", "--yes"},
              hidden = true)
          boolean unused) {
    return converse(dialogue -> dialogue.cancel(job));
  }

  @Command(name = "controllers", description = "List the controller's members.")
  int controllers(
      @Option(
              names = "--remove",
              paramLabel = "HOST:PORT",
              description = "First take this member out, as when it is lost.")
          @Nullable Endpoint remove) {
    return converse(dialogue -> dialogue.controllers(remove));
  }

  @Command(name = "groups", description = "List the standalone groups.")
  int groups(
      @Option(
              names = "--release",
              paramLabel = "NAME",
              description = "First stop looking after this one. It serves on, without failover.")
          @Nullable String release) {
    return converse(dialogue -> dialogue.groups(release));
  }

  private int change(ChangeOptions options, Supplier<Request> request) {
    return converse(dialogue -> dialogue.change(request.get(), options));
  }

  int converse(Dialogue.Part part) {
    CommandLine command = requireNonNull(spec).commandLine();
    return Dialogue.hold(
        new Screen(command.getOut(), command.getErr(), json), controllers, group, token, tls, part);
  }
}
