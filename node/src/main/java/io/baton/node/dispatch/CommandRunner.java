package io.baton.node.dispatch;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Caller;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Replies;
import io.baton.node.call.RunningCommand;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.data.Dataset;
import io.baton.node.diagnostics.Monitors;
import io.baton.node.dispatch.Accounting.Unfinished;
import io.baton.node.stream.ReplicationStream;
import io.baton.node.sync.HeldReplies;
import io.baton.node.tracking.Tracker;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Clock;
import io.baton.store.memory.StoreFullException;
import io.baton.store.scratch.Allowance;
import io.baton.store.shared.Shareable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the handler of a command that has passed its checks, and tells those who keep account. One
 * reading of the clock ends a command and begins the next in its pipeline.
 */
public final class CommandRunner {
  /** A command may always take this much, so that reads and deletes go on in a full process. */
  private static final long MIN_ALLOWANCE_BYTES = 4 << 20;

  private final Dataset dataset;
  private final Allowance allowance;
  private final ReplicationStream stream;
  private final HeldReplies held;
  private final Connections connections;
  private final Accounting accounting;
  private final Clock clock;
  private final Monitors monitors;
  private final RunningCommand running;
  private final Map<Connection, Unfinished> blocked = new HashMap<>();

  /** Set by the handler that is running, if its command is not over when it returns. */
  private @Nullable Unfinished leftUnfinished;

  private long markNanos;

  public CommandRunner(
      Clock clock,
      Dataset dataset,
      ReplicationStream stream,
      HeldReplies held,
      Connections connections,
      Accounting accounting) {
    this.dataset = dataset;
    this.allowance = new Allowance(dataset.store());
    this.stream = stream;
    this.held = held;
    this.connections = connections;
    this.accounting = accounting;
    this.clock = clock;
    this.monitors = connections.monitors();
    this.running = connections.running();
  }

  /**
   * For a handler whose command goes on working after it returns. The command counts as one run,
   * once the result is given the nanoseconds that it has added.
   */
  public LongConsumer overtimeOf(Call call) {
    Unfinished run = accounting.new Unfinished(call);
    leftUnfinished = run;
    Replies replies = call.reply();
    long writtenBefore = replies.writtenBytes();
    return nanos -> {
      run.finishWith(nanos, replies.writtenBytes() - writtenBefore);
      startClock();
    };
  }

  /** For a handler that blocks its client. All its attempts count as one run. */
  void blocked(Call call) {
    leftUnfinished = accounting.new Unfinished(call);
    blocked.put(Connection.of(call), leftUnfinished);
  }

  void unblocked(Connection client) {
    requireNonNull(blocked.remove(client)).finish();
  }

  /** Counts a call that did not get to run, and replies with the error. */
  void reject(Call call, String error) {
    Unfinished earlierAttempts = blocked.get(Connection.of(call));
    if (earlierAttempts != null) {
      earlierAttempts.reject();
    }
    accounting.reject(call, error);
  }

  /** Says that the time since the last command is not the next one's. */
  void startClock() {
    markNanos = clock.nanos();
  }

  /** Runs a client's own call, and charges it to its slot and its keys. */
  void runCharged(Call call, Command command) {
    long writtenBefore = call.reply().writtenBytes();
    int requestBytes = call.requestBytes();
    boolean first = !Connection.of(call).isBlocked();
    long nanos = run(call, command, /* fromScript= */ false);
    long replyBytes = call.reply().writtenBytes() - writtenBefore;
    accounting.charge(call, command, nanos, requestBytes, replyBytes);
    accounting.measure(call, command, first, requestBytes, replyBytes);
  }

  public Accounting accounting() {
    return accounting;
  }

  /** Returns the nanoseconds that it took. */
  long run(Call call, Command command, boolean fromScript) {
    Connection client = Connection.of(call);
    CommandSpec spec = command.spec();
    // A blocked client's command runs again and again, but is one call.
    boolean first = fromScript || !client.isBlocked();
    boolean toShow = first && !monitors.isEmpty() && !spec.has(CommandFlag.ADMIN);
    if (toShow && spec.categories().contains(AclCategory.SCRIPTING)) {
      // A script is shown before the commands that it runs.
      monitors.show(call, fromScript);
      toShow = false;
    }
    boolean holdsReplies = held.isActive();
    if (holdsReplies) {
      held.before(call, spec, client.output());
    } else if (spec.usesData()) {
      client.output().awaitDisk(spec.has(CommandFlag.WRITE));
    }
    long startNanos = markNanos;
    boolean hadEffects = runHandler(call, command, client);
    if (holdsReplies) {
      held.after(call, spec, hadEffects);
    }
    markNanos = clock.nanos();
    long nanos = markNanos - startNanos;

    Unfinished unfinished = first ? leftUnfinished : blocked.get(client);
    leftUnfinished = null;
    if (unfinished != null) {
      unfinished.add(nanos);
    } else {
      accounting.ran(call, command, nanos);
    }
    if (first) {
      accounting.began(command);
    }
    if (toShow) {
      monitors.show(call, fromScript);
    }
    Tracker tracker = client.tracker();
    if (tracker != null) {
      connections.tracking().ran(tracker, call, spec);
    }
    running.runActions();
    return nanos;
  }

  /** Returns whether the command had effects. */
  private boolean runHandler(Call call, Command command, Connection client) {
    long effectsBefore = call.session().propagation().count();
    Caller outer = running.caller();
    running.setCaller(client);
    client.starting(command);
    client.output().withholdPushes();
    dataset.usage().setIgnoring(client.labels().leavesKeysUntouched && !call.is(0, "TOUCH"));
    allowance.begin(Math.max(dataset.memory().roomBytes(), MIN_ALLOWANCE_BYTES));
    try {
      requireRoomForEffect(call, command);
      command.handler().run(call);
    } catch (CommandException e) {
      accounting.fail(call.reply(), command, e);
    } catch (StoreFullException e) {
      accounting.fail(call.reply(), command, new CommandException("OOM " + e.getMessage()));
      if (call.mustFinish()) {
        effectLost(client);
      }
    } catch (RuntimeException | Error e) {
      if (command.spec().has(CommandFlag.WRITE)) {
        effectLost(client);
      }
      throw e;
    } finally {
      allowance.end();
      dataset.usage().setIgnoring(false);
      client.output().releasePushes();
      running.setCaller(outer);
      // Again, since a transaction or script has run others meanwhile.
      client.starting(command);
    }
    boolean hadEffects = call.session().propagation().count() != effectsBefore;
    if (hadEffects) {
      client.wroteUpTo(stream.offset());
    }
    return hadEffects;
  }

  /** An effect is built on the heap once the data has changed, when it is too late to refuse. */
  private void requireRoomForEffect(Call call, Command command) {
    int bytes = call.request().end() - call.request().start();
    if (bytes >= Shareable.MIN_BYTES
        && command.spec().has(CommandFlag.WRITE)
        && dataset.propagation().hasReaders()) {
      dataset.store().requireHeap(2L * bytes);
    }
  }

  private void effectLost(Connection client) {
    dataset.propagation().effectLost();
    client.wroteUpTo(stream.offset());
  }
}
