package io.baton.node.call;

import static java.util.Objects.requireNonNull;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.store.Key;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Splices;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies effects that another node produced. They are never held, redirected or passed on from
 * here. One that cannot be applied stops the stream, since skipping it would leave a wrong copy.
 */
public final class Replayer {
  private static final int NONE = -1;

  private final Dataset dataset;
  private final Batch batch;
  private final RequestParser parser = new RequestParser(Integer.MAX_VALUE);
  private final Session session;
  private final Control control;
  private final RequestParser scout = new RequestParser(Integer.MAX_VALUE);
  private final Request scouted = new Request();
  private final CommandTable<Command> table;
  private final List<Runnable> onCommit = new ArrayList<>();
  private @Nullable UndoLog undoLog;
  private int scoutedBytes;

  /** How far into the scouted transaction its last command begins. Nothing can fail after that. */
  private int lastCommandBytes;

  private int transactionStart = NONE;

  /** A transaction is being applied in parts, and cannot be taken back. */
  private boolean inParts;

  private boolean halfApplied;
  private int applied;
  private int applying;

  /** Takes the commands in a stream that are not writes. */
  @FunctionalInterface
  public interface Control {
    void handle(Call call) throws ProtocolException;
  }

  public Replayer(
      CommandTable<Command> table, Dataset dataset, List<Database> databases, Control control) {
    this.dataset = dataset;
    this.table = table;
    this.batch = new Batch(table, dataset);
    this.session = new Session(databases, new Replies((_, _, _) -> {}), new Propagation());
    this.control = control;
  }

  /** For data that clients read: a transaction that fails is taken back, as far as that can be. */
  public void undoFailedTransactions() {
    undoLog = new UndoLog(dataset);
  }

  /**
   * Whether a failure has left part of a transaction or a write in the data, beyond {@link
   * #applied}.
   */
  public boolean isHalfApplied() {
    return halfApplied || inParts;
  }

  /** Runs what cannot be taken back: at once, or when the present transaction has gone through. */
  public void whenCommitted(Runnable action) {
    if (transactionStart == NONE || undoLog == null) {
      action.run();
    } else {
      onCommit.add(action);
    }
  }

  /** Frees what it keeps for undoing. */
  public void close() {
    if (undoLog != null) {
      undoLog.close();
    }
  }

  public Session session() {
    return session;
  }

  /** Applies every complete command. {@link #applied} then says how far it got, even on failure. */
  public void apply(byte[] bytes, int from, int to, Splices splices) throws ProtocolException {
    apply(bytes, from, to, splices, /* waitsForExec= */ true);
  }

  private void apply(byte[] bytes, int from, int to, Splices splices, boolean waitsForExec)
      throws ProtocolException {
    applied = from;
    scout.elide(splices.positions());
    while (batch.fill(parser, bytes, applied, to, splices, session, null)) {
      for (int i = 0; i < batch.size(); i++) {
        Call call = batch.call(i);
        if (inParts) {
          inParts = call.count() != 1 || !call.is(0, "EXEC");
        } else if (call.count() == 1 && call.is(0, "MULTI") && !waitsForExec) {
          inParts = true;
        } else if (call.count() == 1 && call.is(0, "MULTI")) {
          if (!hasWholeTransaction(bytes, to)) {
            parser.reset();
            return;
          }
          transactionStart = applied;
        }
        applying = batch.end(i);
        if (transactionStart == NONE || undoLog == null) {
          apply(call);
        } else {
          applyInTransaction(call, undoLog);
        }
        applied = applying;
      }
    }
    if (applied > from) {
      batch.finishedWith(bytes);
    }
  }

  /** Applies bytes that hold whole commands. The caller sees to it that a transaction ends. */
  public void applyWhole(byte[] bytes, int from, int to, Splices splices) throws ProtocolException {
    parser.reset();
    apply(bytes, from, to, splices, /* waitsForExec= */ false);
    if (applied < to) {
      throw new ProtocolException("a command is cut short");
    }
  }

  /** How many bytes after {@link #applied} are whole commands that wait for their EXEC. */
  public int waitingBytes() {
    return scoutedBytes;
  }

  /** Says that the waiting commands have been taken out of the input. */
  public void forgetWaiting() {
    scoutedBytes = 0;
  }

  /** Whether the input, which goes on from the commands that were taken out, has their EXEC. */
  public boolean findsExec(RequestBuffer input) throws ProtocolException {
    applied = input.start();
    scout.elide(input.splices().positions());
    return hasWholeTransaction(input.array(), input.end());
  }

  /** The offset after the last command that was applied. */
  public int applied() {
    return applied;
  }

  /** The offset after the command that is being applied. */
  public int applying() {
    return applying;
  }

  /** Clients read between calls, so a transaction is not begun until its EXEC has arrived. */
  private boolean hasWholeTransaction(byte[] bytes, int to) throws ProtocolException {
    while (true) {
      int end = scout.parse(bytes, applied + scoutedBytes, to, scouted);
      if (end == RequestParser.INCOMPLETE) {
        return false;
      }
      if (scouted.count() == 1 && scouted.is(0, "EXEC")) {
        scoutedBytes = 0;
        scouted.clear();
        return true;
      }
      if (undoLog != null && !isKnown(scouted)) {
        throw lacking(scouted.text(0));
      }
      lastCommandBytes = scoutedBytes;
      scoutedBytes = end - applied;
    }
  }

  /** The failure for a command in a primary's stream that this node does not have. */
  public static ProtocolException lacking(String command) {
    return new ProtocolException("its stream has " + command + ", which this node lacks");
  }

  /** The failure for a command in a stream for which there is no memory. */
  public static ProtocolException tooLarge() {
    return new ProtocolException("a command does not fit in this node's memory");
  }

  private boolean isKnown(Request request) {
    return request.count() == 0
        || table.findReplayed(request) != null
        || PeerSlotRecords.emptiesSlots(request)
        || PeerSlotRecords.marksAnImport(request);
  }

  private void applyInTransaction(Call call, UndoLog undo) throws ProtocolException {
    Command command = call.command();
    boolean wasComplete = undo.isComplete();
    if (call.count() == 1 && call.is(0, "EXEC")) {
      transactionStart = NONE;
      undo.clear();
      onCommit.forEach(Runnable::run);
      onCommit.clear();
      return;
    }
    try {
      if (applied - transactionStart < lastCommandBytes) {
        if (isWrite(call)) {
          undo.before(call, requireNonNull(command).spec());
        } else if (PeerSlotRecords.emptiesSlots(call.request())) {
          undo.lose();
        }
      }
      apply(call);
    } catch (ProtocolException e) {
      applied = transactionStart;
      transactionStart = NONE;
      onCommit.clear();
      // Undoing can fail too.
      boolean remains = halfApplied || !wasComplete;
      halfApplied = true;
      undo.undo();
      halfApplied = remains;
      throw e;
    }
  }

  private void apply(Call call) throws ProtocolException {
    try {
      if (call.isTooLarge()) {
        throw tooLarge();
      } else if (isWrite(call)) {
        write(call);
      } else if (PeerSlotRecords.emptiesSlots(call.request())) {
        emptySlots(call);
      } else if (call.count() > 0 && !call.is(0, "MULTI") && !call.is(0, "EXEC")) {
        control.handle(call);
      }
    } catch (CommandException | StoreFullException e) {
      throw new ProtocolException("cannot apply " + call.text(0) + ": " + e.getMessage());
    }
  }

  /** A write that stops midway must not be applied again, nor its result be read. */
  private void write(Call call) throws ProtocolException {
    long effects = session.propagation().count();
    long incomplete = session.replies().incompleteCount();
    try {
      requireNonNull(call.command()).handler().run(call);
    } catch (CommandException e) {
      if (!dataset.hasEvictedAsReplica()) {
        throw e;
      }
      // It may have failed for want of an evicted key. Its keys go too, since they would be out of
      // date.
      call.forEachKey(key -> evict(call, key));
    } catch (StoreFullException e) {
      halfApplied |= call.mustFinish() || session.propagation().count() != effects;
      throw e;
    } catch (OutOfMemoryError e) {
      halfApplied = true;
      throw tooLarge();
    }
    if (session.replies().incompleteCount() != incomplete) {
      halfApplied = true;
      throw tooLarge();
    }
    dataset.countReplayedChange();
  }

  private static void evict(Call call, Key key) {
    if (call.database().keyspace().delete(key)) {
      call.changed(key, Event.EVICTED);
    }
  }

  private void emptySlots(Call call) throws ProtocolException {
    if (!dataset.hasSlots()) {
      throw new ProtocolException("a flush of slots, which only a cluster node can replay,");
    }
    SlotSet slots = PeerSlotRecords.emptiedBy(call.request());
    session.databases().forEach(database -> database.dropSlots(slots));
    dataset.countReplayedChange();
  }

  /** Valkey also replicates PFCOUNT, a read that stores its result in its key. */
  private static boolean isWrite(Call call) {
    Command command = call.command();
    return command != null
        && !PeerSlotRecords.emptiesSlots(call.request())
        && (command.spec().has(CommandFlag.WRITE) || command.spec().name().equals("pfcount"))
        && command.spec().accepts(call.count());
  }
}
