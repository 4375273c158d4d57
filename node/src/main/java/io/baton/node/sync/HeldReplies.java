package io.baton.node.sync;

import io.baton.cluster.model.SafetyRule;
import io.baton.node.aof.DelayableOutput;
import io.baton.node.call.Call;
import io.baton.node.data.Changes;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.runtime.Scheduler;
import io.baton.store.Key;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The output of a synchronous primary that may tell of writes which are not committed. Commands go
 * on meanwhile. What they write and reply forms batches, and each batch waits for one offset of the
 * stream. Each slot notes the batch of its last write, so reads of other slots need not wait.
 */
public final class HeldReplies implements Changes.Observer {
  private final Scheduler scheduler;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final Predicate<SafetyRule> keeps;
  private final Runnable endTurn = this::endTurn;
  private final Deque<Batch> closed = new ArrayDeque<>();

  /** Empty while nothing is held. A standalone node hashes its keys for this alone. */
  private long[] writtenIn = {};

  private @Nullable Batch open;
  private @Nullable DelayableOutput running;
  private long batches;
  private long lastWriteBatch;
  private long lastFlushBatch;
  private long committedBatch;
  private long committedOffset;
  private long seenEffects;
  private Runnable onBatch = () -> {};
  private boolean scheduled;

  private static final class Batch {
    final long number;
    final List<Runnable> releases = new ArrayList<>();
    final List<DelayableOutput> outputs = new ArrayList<>();
    long offset;

    Batch(long number) {
      this.number = number;
    }
  }

  /** The scheduler must wait for the end of a busy script. */
  public HeldReplies(
      Scheduler scheduler, Dataset dataset, ReplicationStream stream, Predicate<SafetyRule> keeps) {
    this.scheduler = scheduler;
    this.dataset = dataset;
    this.stream = stream;
    this.keeps = keeps;
  }

  public boolean isActive() {
    return writtenIn.length > 0;
  }

  /** Comes before a command, while {@linkplain #isActive active}. */
  public void before(Call call, CommandSpec spec, DelayableOutput output) {
    running = output;
    if (spec.has(CommandFlag.WRITE) || spec.has(CommandFlag.MAY_WRITE)) {
      if (keeps.test(SafetyRule.WRITES_WAIT_FOR_REPLICAS)) {
        hold(output);
      }
    } else if (lastWriteBatch > committedBatch && mayReveal(call, spec)) {
      holdNews(output);
    }
  }

  /** Follows it. A write need not report a change of its keys, as XACK does not. */
  public void after(Call call, CommandSpec spec, boolean hadEffects) {
    running = null;
    if (!hadEffects || !isActive()) {
      return;
    }
    if (call.keyCount() > 0) {
      for (int i = 0; i < call.keyCount(); i++) {
        wrote(call.keyAt(i));
      }
    } else if (spec.has(CommandFlag.WRITE)) {
      wroteAnywhere();
    }
  }

  /** Keeps back what a client is sent from now on, until all writes so far are committed. */
  public void holdNews(DelayableOutput output) {
    if (isActive() && keeps.test(SafetyRule.READS_WAIT_FOR_WRITES)) {
      hold(output);
    }
  }

  /** Runs an action once all writes so far are committed, unless this node steps down first. */
  public void afterCommit(Runnable action) {
    if (isActive()) {
      openBatch().releases.add(action);
    } else {
      action.run();
    }
  }

  /** Lets the replies so far wait for the stream as it is now. Only between commands. */
  public void closeBatch() {
    Batch batch = open;
    if (batch == null || dataset.propagation().isInAtomic()) {
      return;
    }
    open = null;
    if (seenEffects != dataset.propagation().count()) {
      seenEffects = dataset.propagation().count();
      lastWriteBatch = batch.number;
    }
    Batch previous = closed.peekLast();
    batch.offset =
        lastWriteBatch == batch.number
            ? stream.offset()
            : previous == null ? committedOffset : previous.offset;
    closed.add(batch);
    onBatch.run();
    commit(committedOffset);
  }

  /** A key that has expired or was evicted under a command's hands is a write too. */
  @Override
  public void changed(int database, Key key, Event event) {
    wrote(key);
    if (running != null && keeps.test(SafetyRule.WRITES_WAIT_FOR_REPLICAS)) {
      holdNews(running);
    }
  }

  @Override
  public void replaced(int database, SlotSet slots) {
    wroteAnywhere();
  }

  /** Begins to hold replies. Nothing that the stream has so far counts as committed. */
  void start(Runnable afterEachBatch) {
    onBatch = afterEachBatch;
    writtenIn = new long[KeySlot.COUNT];
    committedOffset = -1;
    dataset.changes().subscribe(this);
    wroteAnywhere();
  }

  void commit(long offset) {
    committedOffset = offset;
    while (!closed.isEmpty() && closed.getFirst().offset <= offset) {
      Batch batch = closed.removeFirst();
      committedBatch = batch.number;
      batch.releases.forEach(Runnable::run);
    }
  }

  /** Closes the clients that wait. They cannot be told whether their commands will last. */
  int abandon() {
    closeBatch();
    Batch last = closed.peekLast();
    Set<DelayableOutput> waiting = new LinkedHashSet<>();
    // Inside a transaction, a batch is still open.
    for (Batch batch : all()) {
      waiting.addAll(batch.outputs);
      batch.outputs.clear();
      batch.releases.clear();
    }
    closed.removeIf(batch -> !batch.equals(last));
    waiting.forEach(DelayableOutput::abandon);
    return waiting.size();
  }

  /** Holds no more, and gives the task that lets go what is still held. */
  Runnable stop() {
    List<Runnable> releases = all().stream().flatMap(batch -> batch.releases.stream()).toList();
    closed.clear();
    open = null;
    writtenIn = new long[0];
    dataset.changes().unsubscribe(this);
    return () -> releases.forEach(Runnable::run);
  }

  private List<Batch> all() {
    return Stream.concat(closed.stream(), Stream.ofNullable(open)).toList();
  }

  private void hold(DelayableOutput output) {
    Batch batch = openBatch();
    if (!output.isDelayedFor(batch)) {
      batch.releases.add(output.delay(batch));
      batch.outputs.add(output);
    }
  }

  /**
   * SORT's patterns and a script reach keys that the request does not name. EXEC tells of WATCH.
   */
  private boolean mayReveal(Call call, CommandSpec spec) {
    if (!spec.usesData()) {
      return call.is(0, "EXEC")
          || spec.categories().contains(AclCategory.SCRIPTING)
          || spec.name().endsWith("keysinslot");
    }
    if (call.keyCount() == 0 || lastFlushBatch > committedBatch || call.is(0, "SORT_RO")) {
      return true;
    }
    for (int i = 0; i < call.keyCount(); i++) {
      if (writtenIn[slotOf(call.keyAt(i))] > committedBatch) {
        return true;
      }
    }
    return false;
  }

  private void wrote(Key key) {
    lastWriteBatch = openBatch().number;
    writtenIn[slotOf(key)] = lastWriteBatch;
  }

  private void wroteAnywhere() {
    lastWriteBatch = openBatch().number;
    lastFlushBatch = lastWriteBatch;
  }

  private int slotOf(Key key) {
    return dataset.hasSlots() ? key.slot() : KeySlot.of(key.array(), key.offset(), key.length());
  }

  private Batch openBatch() {
    if (open == null) {
      open = new Batch(++batches);
    }
    if (!scheduled) {
      scheduled = true;
      scheduler.endOfTurn(endTurn);
    }
    return open;
  }

  private void endTurn() {
    scheduled = false;
    closeBatch();
  }
}
