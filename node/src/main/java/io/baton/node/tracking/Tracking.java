package io.baton.node.tracking;

import static io.baton.node.config.Directives.TRACKING_TABLE_MAX_KEYS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.node.call.Call;
import io.baton.node.call.Caller;
import io.baton.node.call.RunningCommand;
import io.baton.node.config.Settings;
import io.baton.node.data.Changes;
import io.baton.node.data.Event;
import io.baton.node.tracking.ReadKeys.Name;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Scheduler;
import io.baton.store.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The clients that cache keys, and the invalidations that they are owed. */
public final class Tracking implements Changes.Observer {
  /** No step names more keys than this. If more leave at once, whole caches are dropped. */
  private static final int STEP_KEYS = 10_000;

  private final Settings settings;
  private final Scheduler scheduler;
  private final Changes changes;
  private final RunningCommand running;
  private final LongFunction<@Nullable TrackingClient> clients;
  private final Map<Long, Tracker> trackers = new LinkedHashMap<>();
  private final Broadcasts broadcasts = new Broadcasts();
  private ReadKeys read = new ReadKeys();
  private boolean everythingStale;
  private boolean sendScheduled;
  private boolean trimScheduled;

  public Tracking(
      Settings settings,
      Scheduler scheduler,
      Changes changes,
      RunningCommand running,
      LongFunction<@Nullable TrackingClient> clients) {
    this.settings = settings;
    this.scheduler = scheduler;
    this.changes = changes;
    this.running = running;
    this.clients = clients;
    settings.onChange(TRACKING_TABLE_MAX_KEYS, this::trim);
  }

  /** Starts tracking for a client, or changes how. */
  public void start(TrackingClient client, Tracker.Choices choices, List<String> prefixes) {
    if (trackers.isEmpty()) {
      changes.subscribe(this);
    }
    Tracker tracker =
        trackers.computeIfAbsent(client.id(), _ -> new Tracker(client, clients, choices));
    tracker.choose(choices);
    prefixes.forEach(prefix -> broadcasts.add(tracker, prefix));
    client.setTracker(tracker);
  }

  public void stop(TrackingClient client) {
    Tracker tracker = trackers.remove(client.id());
    if (tracker == null) {
      return;
    }
    client.setTracker(null);
    broadcasts.remove(tracker);
    if (trackers.isEmpty()) {
      changes.unsubscribe(this);
      read = new ReadKeys();
    }
  }

  /** Notes what a command has read. A script's reads are those of the commands that it ran. */
  public void ran(Tracker tracker, Call call, CommandSpec spec) {
    if (spec.has(CommandFlag.READONLY)
        && tracker.cachesThisRead()
        && !spec.categories().contains(AclCategory.SCRIPTING)) {
      call.forEachKey(key -> read.add(name(key), tracker.client.id(), trackers.keySet()));
      trim();
    }
  }

  public int clientCount() {
    return trackers.size();
  }

  public int keyCount() {
    return read.keyCount();
  }

  public long readerCount() {
    return read.readerCount();
  }

  public int prefixCount() {
    return broadcasts.prefixCount();
  }

  @Override
  public void changed(int database, Key key, Event event) {
    boolean unasked =
        event.category() == Event.Category.EXPIRED || event.category() == Event.Category.EVICTED;
    Caller writer = unasked ? null : running.caller();
    Name name = name(key);
    invalidate(name, writer);
    if (broadcasts.note(name.key(), writer)) {
      sendSoon();
    }
  }

  @Override
  public void replaced(int database, SlotSet slots) {
    invalidate(slots);
  }

  /** Says that this node can no longer vouch for what was read in these slots. */
  public void invalidate(SlotSet slots) {
    if (slots.equals(SlotSet.ALL) || read.keyCount(slots) > STEP_KEYS) {
      read = new ReadKeys();
      // FLUSHALL comes here once for each database, and is to make one message.
      everythingStale = true;
      sendSoon();
      return;
    }
    read.keysIn(slots).forEach(name -> invalidate(name, null));
    for (Tracker tracker : trackers.values()) {
      if (tracker.choices().mode() == Tracker.Mode.BCAST) {
        tracker.invalidate(null);
      }
    }
  }

  private void invalidate(Name name, @Nullable Caller writer) {
    for (Long id : read.take(name)) {
      Tracker tracker = trackers.get(id);
      if (tracker != null
          && tracker.choices().mode() != Tracker.Mode.BCAST
          && tracker.hearsOfWriteBy(writer)) {
        tracker.invalidate(List.of(name.key()));
      }
    }
  }

  private void sendSoon() {
    if (!sendScheduled) {
      sendScheduled = true;
      running.afterwards(this::send);
    }
  }

  private void send() {
    sendScheduled = false;
    broadcasts.send();
    if (everythingStale) {
      everythingStale = false;
      trackers.values().forEach(tracker -> tracker.invalidate(null));
    }
  }

  /** A key that the table has no room for is reported as if it had changed. */
  private void trim() {
    long limit = settings.get(TRACKING_TABLE_MAX_KEYS);
    for (int done = 0; limit > 0 && read.keyCount() > limit; done++) {
      if (done == STEP_KEYS) {
        trimLater();
        return;
      }
      invalidate(read.nextToEvict(), null);
    }
  }

  private void trimLater() {
    if (!trimScheduled) {
      trimScheduled = true;
      scheduler.schedule(
          0,
          () -> {
            trimScheduled = false;
            trim();
          });
    }
  }

  private static Name name(Key key) {
    return new Name(key.slot(), new String(key.array(), key.offset(), key.length(), ISO_8859_1));
  }
}
