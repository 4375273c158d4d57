package io.baton.node.move;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.Cluster;
import io.baton.cluster.model.Claim;
import io.baton.cluster.move.JobState;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.Ledger;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.Replayer;
import io.baton.node.call.RequestBuffer;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.persistence.Persistence;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.RdbException;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Splices;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies records and staged data, the same way on a primary as it writes them and on its replicas
 * as they read them. In the stream each is {@code baton1}, a byte for its kind, and its content.
 */
public final class ShardJournal {
  private static final byte[] MAGIC = "baton".getBytes(US_ASCII);
  private static final byte VERSION = '1';
  private static final byte RECORD = 'R';
  private static final int HEADER_BYTES = MAGIC.length + 2;

  /** The phases that change the keys which clients see. */
  private static final Set<Phase> REPLACING =
      Set.of(Phase.IMPORTING, Phase.RELEASED, Phase.OWNED, Phase.ABORTED);

  private final Environment environment;
  private final Cluster cluster;
  private final Replication replication;
  private final Persistence persistence;
  private final Dataset dataset;
  private final PieceReader pieces;
  private final Replayer writes;
  private final RequestBuffer longWrites;
  private Ledger ledger = new Ledger();

  public ShardJournal(
      Environment environment,
      Dataset dataset,
      CommandTable<Command> commands,
      Cluster cluster,
      Replication replication,
      Persistence persistence) {
    this.environment = environment;
    this.cluster = cluster;
    this.replication = replication;
    this.persistence = persistence;

    this.dataset = dataset;
    this.longWrites = RequestBuffer.forReplay(dataset, 0);
    this.pieces =
        new PieceReader(
            dataset,
            (index, whole) -> {
              Database staged = dataset.hidden().get(dataset.matching(index, whole));
              return new PieceReader.Destination(staged.keyspace(), staged);
            });
    this.writes = new Replayer(commands, dataset, dataset.hidden(), this::select);
  }

  Ledger ledger() {
    return ledger;
  }

  /** Takes the ledger of a snapshot whose data has just been installed. */
  void install(Ledger loaded) {
    ledger = loaded;
  }

  void write(ShardRecord record) {
    if (record instanceof JobState job && job.phase() == Phase.FORGOTTEN) {
      writeClaimIfChanged();
    }
    String text = record.text();
    environment.log().debug("Record {}", text);
    environment.host().reached(record);
    apply(record);
    replicate(RECORD, Slice.of(text.getBytes(US_ASCII)));
  }

  /** A job's outcome is in the claim before the job leaves the ledger. */
  void writeClaimIfChanged() {
    Claim claim = cluster.topology().myself().claim();
    if (!claim.equals(ledger.claim())) {
      write(new ShardRecord.Claimed(claim));
    }
  }

  void stage(FrameType type, Bytes content) throws ProtocolException {
    apply(type, content);
    replicate(type.code, content);
  }

  /** Takes the argument of a PING in the primary's stream. */
  void replay(Bytes argument) throws ProtocolException {
    byte[] header = headerOf(argument);
    if (header == null) {
      return;
    }
    if (header[MAGIC.length] != VERSION) {
      throw new ProtocolException("its stream has a record of a newer Baton");
    }
    byte kind = header[MAGIC.length + 1];
    int length = argument.length() - HEADER_BYTES;
    if (kind == RECORD) {
      apply(parse(argument));
    } else if (argument instanceof ArrayBytes bytes) {
      apply(
          FrameType.of(kind),
          new Slice().set(bytes.array(), bytes.offset() + HEADER_BYTES, length));
    } else {
      SharedString content = ((Shareable) argument).share(HEADER_BYTES, length);
      try {
        apply(FrameType.of(kind), content);
      } finally {
        content.release();
      }
    }
  }

  static boolean movesKeys(Bytes argument) throws ProtocolException {
    byte[] header = headerOf(argument);
    return header != null && header[MAGIC.length + 1] == RECORD && movesKeys(parse(argument));
  }

  static SlotSet slotsReplacedBy(Bytes argument) throws ProtocolException {
    if (!movesKeys(argument)) {
      return SlotSet.EMPTY;
    }
    return switch (parse(argument)) {
      case ShardRecord.Dropped(SlotSet slots) -> slots;
      case JobState job when REPLACING.contains(job.phase()) -> job.move().slots();
      default -> SlotSet.EMPTY;
    };
  }

  private static boolean movesKeys(ShardRecord record) {
    return record instanceof ShardRecord.Dropped
        || (record instanceof JobState job && job.phase() != Phase.FORGOTTEN);
  }

  /** Null if the argument is not one of this journal's. */
  private static byte @Nullable [] headerOf(Bytes argument) {
    if (argument.length() < HEADER_BYTES) {
      return null;
    }
    byte[] header = new byte[HEADER_BYTES];
    argument.copyTo(0, header, 0, HEADER_BYTES);
    return Arrays.equals(header, 0, MAGIC.length, MAGIC, 0, MAGIC.length) ? header : null;
  }

  private static ShardRecord parse(Bytes argument) throws ProtocolException {
    try {
      return ShardRecord.parse(new String(argument.toArray(), US_ASCII).substring(HEADER_BYTES));
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("its stream has a damaged record: " + e.getMessage());
    }
  }

  private void replicate(byte kind, Bytes content) {
    byte[] header = Arrays.copyOf(MAGIC, HEADER_BYTES);
    header[MAGIC.length] = VERSION;
    header[MAGIC.length + 1] = kind;
    replication.stream().writeRecord(header, content);
  }

  private void apply(FrameType type, Bytes content) throws ProtocolException {
    switch (type) {
      case PIECES -> {
        try {
          pieces.apply(content, dataset.hidden().getFirst().keyspace());
        } catch (RdbException | StoreFullException e) {
          throw new ProtocolException("cannot stage keys: " + e.getMessage());
        }
      }
      case WRITES -> applyWrites(content);
      case SCRIPTS, LIBRARIES -> throw new ProtocolException("cannot stage " + type);
    }
  }

  /** Takes the one command among staged writes that is no write. */
  private void select(Call call) throws ProtocolException {
    if (call.count() != 3 || !call.is(0, "SELECT")) {
      throw new ProtocolException(call.text(0) + " is not a write that this node knows");
    }
    try {
      call.session().select(dataset.matching(call.integer(1), call.is(2, "whole")));
    } catch (RdbException e) {
      throw new ProtocolException("cannot stage a write: " + e.getMessage());
    }
  }

  private void applyWrites(Bytes commands) throws ProtocolException {
    writes.session().select(0);
    if (commands instanceof ArrayBytes bytes) {
      writes.applyWhole(
          bytes.array(), bytes.offset(), bytes.offset() + bytes.length(), Splices.NONE);
      return;
    }
    try {
      longWrites.append((Shareable) commands);
      writes.applyWhole(
          longWrites.array(), longWrites.start(), longWrites.end(), longWrites.splices());
    } catch (StoreFullException e) {
      throw Replayer.tooLarge();
    } finally {
      longWrites.clear();
    }
  }

  private void apply(ShardRecord record) {
    if (record instanceof JobState job) {
      JobState before = ledger.job(job.move().id());
      moveData(job.move().slots(), before == null ? Phase.FORGOTTEN : before.phase(), job.phase());
      if (job.epoch() > 0) {
        cluster.failover().adoptEpoch(job.epoch());
      }
    } else if (record instanceof ShardRecord.Epoch(long epoch)) {
      cluster.failover().adoptEpoch(epoch);
    } else if (record instanceof ShardRecord.Dropped(SlotSet slots)) {
      keepAside(slots);
      dataset.bySlot().in(slots).forEach(database -> database.dropSlots(slots));
    }
    ledger.apply(record);
    if (movesKeys(record)) {
      persistence.appendOnlyFile().slotsMoved();
      replication.slotsMoved();
    }
  }

  private void moveData(SlotSet slots, Phase before, Phase now) {
    if (before == now) {
      return;
    }
    if (now == Phase.IMPORTING && before != Phase.PREPARED) {
      keepAside(slots);
    }
    for (Database database : dataset.bySlot().in(slots)) {
      moveData(database, slots, before, now);
    }
  }

  private void moveData(Database database, SlotSet slots, Phase before, Phase now) {
    Keyspace served = database.keyspace();
    Keyspace hidden = dataset.hidden().get(database.index()).keyspace();
    switch (now) {
      case EXPORTING, PREPARED -> {}
      // Whatever an old data file had in these slots must not mix with what is coming.
      case IMPORTING -> {
        if (before != Phase.PREPARED) {
          drop(slots, served);
        }
      }
      case RELEASED -> {
        transfer(slots, served, hidden);
        database.replaced(slots);
      }
      case OWNED -> transfer(slots, hidden, served);
      case ABORTED -> {
        if (before == Phase.RELEASED) {
          transfer(slots, hidden, served);
        } else {
          drop(slots, hidden);
        }
      }
      case DONE, FORGOTTEN -> drop(slots, hidden);
    }
  }

  /** A replica leaves this to its primary. A node that replays its log may have crashed first. */
  private void keepAside(SlotSet slots) {
    if (!replication.isReplica()) {
      persistence.droppedKeys().take(slots);
    }
  }

  private static void transfer(SlotSet slots, Keyspace from, Keyspace to) {
    slots.ranges().forEach(range -> from.moveSlots(range.first(), range.last(), to));
  }

  private static void drop(SlotSet slots, Keyspace keyspace) {
    slots.ranges().forEach(range -> keyspace.dropSlots(range.first(), range.last()));
  }
}
