package io.baton.node.tracking;

import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.TRACKING_TABLE_MAX_KEYS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Caller;
import io.baton.node.call.RunningCommand;
import io.baton.node.config.Settings;
import io.baton.node.data.Changes;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.MemoryBudget;
import io.baton.node.host.Environment;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Scheduler;
import io.baton.store.Key;
import io.baton.store.memory.StoreFullException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The clients that cache keys, and the invalidations that they are owed. */
public final class Tracking implements Changes.Observer {
  /** No step names more keys than this. If more leave at once, whole caches are dropped. */
  private static final int STEP_KEYS = 10_000;

  /** The table counts towards maxmemory, and must leave most of that to the data. */
  private static final int MAX_PERCENT_OF_MAXMEMORY = 25;

  /** More than a key's entry takes beside the key itself. */
  private static final int ENTRY_BYTES = 128;

  private final Settings settings;
  private final Dataset dataset;
  private final RandomGenerator random;
  private final Scheduler scheduler;

  private final RunningCommand running;
  private final LongFunction<@Nullable TrackingClient> clients;
  private final Map<Long, Tracker> trackers = new LinkedHashMap<>();
  private final Broadcasts broadcasts = new Broadcasts();

  /** Null until a key is read. */
  private @Nullable ReadKeys read;

  private boolean everythingStale;
  private boolean sendScheduled;
  private boolean trimScheduled;

  public Tracking(
      Settings settings,
      Environment environment,
      Dataset dataset,
      RunningCommand running,
      LongFunction<@Nullable TrackingClient> clients) {
    this.settings = settings;
    this.scheduler = environment.scheduler();
    this.random = environment.random();
    this.dataset = dataset;
    this.running = running;
    this.clients = clients;
    settings.onChange(TRACKING_TABLE_MAX_KEYS, this::trim);
    settings.onChange(MAXMEMORY, this::trim);
  }

  /** Starts tracking for a client, or changes how. */
  public void start(TrackingClient client, Tracker.Choices choices, List<String> prefixes) {
    if (trackers.isEmpty()) {
      dataset.changes().subscribe(this);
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
      dataset.changes().unsubscribe(this);
      dropTable();
    }
  }

  /** Notes what a command has read. A script's reads are those of the commands that it ran. */
  public void ran(Tracker tracker, Call call, CommandSpec spec) {
    if (spec.has(CommandFlag.READONLY)
        && tracker.cachesThisRead()
        && !spec.categories().contains(AclCategory.SCRIPTING)) {
      call.forEachKey(key -> remember(key, tracker));
      trim();
    }
  }

  /** For a command that runs on another node. Of a script, only the declared keys are known. */
  public void forwarded(Tracker tracker, Call call) {
    CommandSpec spec = requireNonNull(call.command()).spec();
    if (tracker.cachesThisRead()
        && (spec.has(CommandFlag.READONLY) || spec.categories().contains(AclCategory.SCRIPTING))) {
      call.forEachKey(key -> remember(key, tracker));
      trim();
    }
  }

  public int clientCount() {
    return trackers.size();
  }

  public long keyCount() {
    return read == null ? 0 : read.keyCount();
  }

  public long readerCount() {
    return read == null ? 0 : read.readerCount();
  }

  public int prefixCount() {
    return broadcasts.prefixCount();
  }

  @Override
  public void changed(int database, Key key, Event event) {
    boolean unasked =
        event.category() == Event.Category.EXPIRED || event.category() == Event.Category.EVICTED;
    Caller writer = unasked ? null : running.caller();
    invalidate(key, writer);
    if (broadcasts.prefixCount() > 0 && broadcasts.note(textOf(key), writer)) {
      sendSoon();
    }
  }

  @Override
  public void replaced(int database, SlotSet slots) {
    invalidate(slots);
  }

  /** Says that this node can no longer vouch for what was read in these slots. */
  public void invalidate(SlotSet slots) {
    if (slots.equals(SlotSet.ALL) || (read != null && read.keyCount(slots) > STEP_KEYS)) {
      dropTable();
      // FLUSHALL comes here once for each database, and is to make one message.
      everythingStale = true;
      sendSoon();
      return;
    }
    if (read != null) {
      read.forEachIn(slots, key -> invalidate(key, null));
    }
    for (Tracker tracker : trackers.values()) {
      if (tracker.choices().mode() == Tracker.Mode.BCAST) {
        tracker.invalidate(null);
      }
    }
  }

  /** A key that the process has no room for is reported at once, so that it is not cached. */
  private void remember(Key key, Tracker tracker) {
    if (read == null) {
      read = new ReadKeys(dataset.hasSlots() ? KeySlot.COUNT : 1, random);
    }
    if (!dataset.memory().fitsOffHeap(ENTRY_BYTES + (long) key.length())) {
      tracker.invalidate(List.of(textOf(key)));
      return;
    }
    try {
      read.add(key, tracker.client.id(), trackers.keySet());
    } catch (StoreFullException e) {
      tracker.invalidate(List.of(textOf(key)));
    }
    recount();
  }

  private void invalidate(Key key, @Nullable Caller writer) {
    List<Long> readers = read == null ? List.of() : read.take(key);
    if (readers.isEmpty()) {
      return;
    }
    recount();
    List<String> named = List.of(textOf(key));
    for (Long id : readers) {
      Tracker tracker = trackers.get(id);
      if (tracker != null
          && tracker.choices().mode() != Tracker.Mode.BCAST
          && tracker.hearsOfWriteBy(writer)) {
        tracker.invalidate(named);
      }
    }
  }

  private void dropTable() {
    if (read != null) {
      read.close();
      read = null;
      recount();
    }
  }

  private void recount() {
    dataset.memory().recount(MemoryBudget.Kind.TRACKING, read == null ? 0 : read.bytes());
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
    for (int done = 0; read != null && isTooLarge(read); done++) {
      if (done == STEP_KEYS) {
        trimLater();
        return;
      }
      invalidate(read.anyKey(), null);
    }
  }

  private boolean isTooLarge(ReadKeys table) {
    long maxKeys = settings.get(TRACKING_TABLE_MAX_KEYS);
    long maxmemory = settings.get(MAXMEMORY);
    return (maxKeys > 0 && table.keyCount() > maxKeys)
        || (maxmemory > 0
            && table.keyCount() > 0
            && table.bytes() > maxmemory / 100 * MAX_PERCENT_OF_MAXMEMORY);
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

  private static String textOf(Key key) {
    return new String(key.array(), key.offset(), key.length(), ISO_8859_1);
  }
}
