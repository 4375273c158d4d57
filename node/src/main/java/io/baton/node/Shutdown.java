package io.baton.node;

import io.baton.node.data.Holds.Hold;
import io.baton.node.role.Departure;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stops a node without losing a write: holds writes, lets replicas catch up, saves, then stops. */
public final class Shutdown {
  private static final long MAX_WAIT_MILLIS = 10_000;

  private final Node node;
  private @Nullable Attempt attempt;

  /**
   * How to stop.
   *
   * @param now without waiting for replicas
   * @param force even if the save fails
   * @param handOver after a replica has taken over, if this is a primary
   */
  public record Options(boolean save, boolean now, boolean force, boolean handOver) {}

  Shutdown(Node node) {
    this.node = node;
  }

  /** Replaces any shutdown under way. If the node stays up, {@code onFailure} hears why. */
  public void begin(Options options, Consumer<String> onFailure) {
    if (node.isLoading()) {
      node.environment().host().stopped();
      return;
    }
    if (node.busyScript().isOn()) {
      node.scripting().runner().makeWayForShutdown();
      node.busyScript().runOrPostpone(() -> begin(options, onFailure));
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
    private final Options options;
    private @Nullable Departure departure;
    private @Nullable Hold hold;
    private final List<Consumer<String>> onFailure = new ArrayList<>();
    private boolean waiting = true;

    Attempt(Options options) {
      this.options = options;
    }

    void start() {
      node.log().info("Shutting down");
      if (options.handOver && !options.now) {
        departure = node.role().departure(this::holdWrites);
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
      hold = node.dataset().holds().place(SlotSet.ALL);
      node.environment().scheduler().schedule(MAX_WAIT_MILLIS, this::save);
      if (node.isClustered()) {
        node.cluster().save(this::awaitReplicas);
      } else {
        node.switchovers().abort("the node is shutting down");
        node.group().whenSaved(this::awaitReplicas);
      }
    }

    private void awaitReplicas() {
      if (options.now) {
        save();
      } else {
        long offset = node.replication().offset();
        node.replication().acks().await(() -> node.replication().allHave(offset), this::save);
      }
    }

    private void save() {
      if (!waiting || !equals(attempt)) {
        return;
      }
      waiting = false;
      if (options.save && !node.replication().isHalfApplied()) {
        node.saver().saveAtOnce(this::finishLog, this::saveFailed);
      } else {
        node.saver().cancel();
        finishLog();
      }
    }

    private void finishLog() {
      node.appendOnlyFile().finish(this::stop, this::finishFailed);
    }

    private void saveFailed(String cause) {
      if (options.force) {
        finishLog();
      } else {
        fail(cause);
      }
    }

    private void finishFailed(String cause) {
      if (options.force) {
        stop();
      } else {
        fail(cause);
      }
    }

    private void stop() {
      if (equals(attempt)) {
        node.log().info("Stopped");
        node.environment().host().stopped();
      }
    }

    void fail(String cause) {
      if (equals(attempt)) {
        attempt = null;
        end();
        node.log().warn("Not shutting down: {}", cause);
        onFailure.forEach(listener -> listener.accept(cause));
      }
    }
  }
}
