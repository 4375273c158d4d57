package io.baton.node.role;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.config.ShutdownFlag;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.BusyScript;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.persistence.Persistence;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stops a node without losing a write: holds writes, lets replicas catch up, saves, then stops. */
public final class Shutdown {
  /** How long the cluster or group file may take, where shutdown-timeout sets no time. */
  private static final long ROLE_WAIT_MILLIS = 10_000;

  private static final long MAX_RETIRING_MILLIS = 2000;

  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final BusyScript busyScript;
  private final Replication replication;
  private final Persistence persistence;
  private final Role role;
  private final Steps steps;
  private @Nullable Attempt attempt;

  /** The steps of a shutdown that other parts take. */
  public interface Steps {
    /** Ends a suspended script once it is busy, unless it has written. */
    void endBusyScript();

    /** Gives up a switchover, and runs an action once the cluster or group file is durable. */
    void whenRoleIsSaved(Runnable action);

    /** Closes the forwarded clients between two replies, and then runs an action. */
    void finishForwarding(Runnable action);

    /** Acknowledges nothing more, and runs an action once a restart could rely on the last save. */
    void retire(Runnable action);

    /** Says that the node stays up. */
    void stayUp();

    boolean servesSlots();
  }

  public Shutdown(
      Settings settings,
      Environment environment,
      Dataset dataset,
      BusyScript busyScript,
      Replication replication,
      Persistence persistence,
      Role role,
      Steps steps) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.busyScript = busyScript;
    this.replication = replication;
    this.persistence = persistence;
    this.role = role;
    this.steps = steps;
  }

  /** Replaces any shutdown under way. If the node stays up, {@code onFailure} hears why. */
  public void begin(Set<ShutdownFlag> options, Consumer<String> onFailure) {
    if (dataset.isLoading()) {
      environment.host().stopped();
      return;
    }
    if (busyScript.isOn()) {
      steps.endBusyScript();
      busyScript.runOrPostpone(() -> begin(options, onFailure));
      return;
    }
    Attempt previous = attempt;
    attempt = new Attempt(options);
    attempt.onFailure.add(onFailure);
    if (previous != null) {
      previous.end();
      attempt.onFailure.addAll(previous.onFailure);
    }
    attempt.start();
  }

  public boolean hasBegun() {
    return attempt != null;
  }

  /** Returns whether there was a shutdown to abort. */
  public boolean abort() {
    if (attempt == null) {
      return false;
    }
    attempt.fail("it was aborted");
    return true;
  }

  private final class Attempt {
    private final Set<ShutdownFlag> options;
    private @Nullable Departure departure;
    private @Nullable Hold hold;
    private final List<Consumer<String>> onFailure = new ArrayList<>();
    private final long waitMillis = settings.get(Directives.SHUTDOWN_TIMEOUT) * 1000L;
    private boolean waiting = true;
    private boolean saving;

    Attempt(Set<ShutdownFlag> options) {
      this.options = options;
    }

    void start() {
      environment.log().info("Shutting down");
      environment.host().reached(NodePoint.SHUTTING_DOWN);
      if (options.contains(ShutdownFlag.FAILOVER) && !options.contains(ShutdownFlag.NOW)) {
        departure = role.departure(this::holdWrites);
        departure.begin();
      } else {
        holdWrites();
      }
    }

    void end() {
      if (departure != null) {
        departure.cancel();
      }
      if (hold != null) {
        hold.release();
      }
    }

    private void holdWrites() {
      if (options.contains(ShutdownFlag.SAFE)
          && !options.contains(ShutdownFlag.FORCE)
          && steps.servesSlots()) {
        fail("it is not safe while this node serves slots");
        return;
      }
      hold = dataset.holds().place(SlotSet.ALL);
      environment.scheduler().schedule(waitMillis == 0 ? ROLE_WAIT_MILLIS : waitMillis, this::save);
      steps.whenRoleIsSaved(this::awaitReplicas);
    }

    private void awaitReplicas() {
      if (options.contains(ShutdownFlag.NOW) || waitMillis == 0) {
        save();
      } else {
        long offset = replication.offset();
        steps.finishForwarding(
            () -> replication.acks().await(() -> replication.allHave(offset), this::save));
      }
    }

    private void save() {
      if (!waiting || !equals(attempt)) {
        return;
      }
      waiting = false;
      Scheduler.Timer limit = environment.scheduler().schedule(MAX_RETIRING_MILLIS, this::saveLast);
      steps.retire(
          () -> {
            limit.cancel();
            saveLast();
          });
    }

    private void saveLast() {
      if (saving || !equals(attempt)) {
        return;
      }
      saving = true;
      boolean wanted =
          options.contains(ShutdownFlag.SAVE)
              || (persistence.saver().hasSavePoints() && !options.contains(ShutdownFlag.NOSAVE));
      if (wanted && !replication.isIncomplete()) {
        persistence.saver().saveAtOnce(this::finishLog, this::saveFailed);
      } else {
        persistence.saver().cancel();
        finishLog();
      }
    }

    private void finishLog() {
      AppendOnlyFile log = persistence.appendOnlyFile();
      Runnable finish = () -> log.finish(this::stop, this::finishFailed);
      if (options.contains(ShutdownFlag.NOW)) {
        finish.run();
      } else {
        log.rewriteIfSlotsMoved(finish);
      }
    }

    private void saveFailed(String cause) {
      if (options.contains(ShutdownFlag.FORCE)) {
        finishLog();
      } else {
        fail(cause);
      }
    }

    private void finishFailed(String cause) {
      if (options.contains(ShutdownFlag.FORCE)) {
        stop();
      } else {
        fail(cause);
      }
    }

    private void stop() {
      if (equals(attempt)) {
        environment.log().info("Stopped");
        environment.host().stopped();
      }
    }

    void fail(String cause) {
      if (equals(attempt)) {
        attempt = null;
        end();
        steps.stayUp();
        environment.log().warn("Not shutting down: {}", cause);
        onFailure.forEach(listener -> listener.accept(cause));
      }
    }
  }
}
