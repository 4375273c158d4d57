package io.baton.node.command;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Effects;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.store.StoreFullException;
import java.util.List;

/**
 * Applies effects that another node produced. They are never held, redirected or passed on from
 * here. One that cannot be applied stops the stream, since skipping it would leave a wrong copy.
 */
public final class Replayer {
  private final Dataset dataset;
  private final Batch batch;
  private final RequestParser parser = new RequestParser(Integer.MAX_VALUE);
  private final Session session;
  private final Control control;
  private final RequestParser scout = new RequestParser(Integer.MAX_VALUE);
  private final Request scouted = new Request();
  private int scoutedBytes;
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
    this.batch = new Batch(table, dataset);
    this.session = new Session(databases, new Replies((_, _, _) -> {}), new Effects());
    this.control = control;
  }

  public Session session() {
    return session;
  }

  /** Applies every complete command. {@link #applied} then says how far it got, even on failure. */
  public void apply(byte[] bytes, int from, int to) throws ProtocolException {
    applied = from;
    while (batch.fill(parser, bytes, applied, to, session, null)) {
      for (int i = 0; i < batch.size(); i++) {
        if (batch.call(i).count() == 1
            && batch.call(i).is(0, "MULTI")
            && !hasWholeTransaction(bytes, to)) {
          parser.reset();
          return;
        }
        applying = batch.end(i);
        apply(batch.call(i));
        applied = applying;
      }
    }
    if (applied > from) {
      batch.finishedWith(bytes);
    }
  }

  /** Applies bytes that hold whole commands and do not continue earlier ones. */
  public void applyWhole(byte[] bytes, int from, int to) throws ProtocolException {
    parser.reset();
    apply(bytes, from, to);
    if (applied < to) {
      throw new ProtocolException("a command is cut short");
    }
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
      scoutedBytes = end - applied;
      if (scouted.count() == 1 && scouted.is(0, "EXEC")) {
        scoutedBytes = 0;
        scouted.clear();
        return true;
      }
    }
  }

  private void apply(Call call) throws ProtocolException {
    Command command = call.command();
    try {
      if (command != null
          && mayChangeData(command.spec())
          && command.spec().accepts(call.count())) {
        command.handler().run(call);
        dataset.countReplayedChange();
      } else if (PeerSlotRecords.emptiesSlots(call.request())) {
        emptySlots(call);
      } else if (call.count() > 0 && !call.is(0, "MULTI") && !call.is(0, "EXEC")) {
        control.handle(call);
      }
    } catch (CommandException | StoreFullException e) {
      throw new ProtocolException("cannot apply " + call.text(0) + ": " + e.getMessage());
    }
  }

  private void emptySlots(Call call) throws ProtocolException {
    if (!dataset.hasSlots()) {
      throw new ProtocolException("a flush of slots, which only a cluster node can replay,");
    }
    call.database().dropSlots(PeerSlotRecords.emptiedBy(call));
    dataset.countReplayedChange();
  }

  /** Valkey also replicates PFCOUNT, a read that stores its result in its key. */
  private static boolean mayChangeData(CommandSpec spec) {
    return spec.has(CommandFlag.WRITE) || spec.name().equals("pfcount");
  }
}
