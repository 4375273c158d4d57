package io.baton.node.move;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cluster.Cluster;
import io.baton.cluster.model.Claim;
import io.baton.cluster.move.JobState;
import io.baton.cluster.move.JobState.Phase;
import io.baton.cluster.move.Ledger;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.call.Command;
import io.baton.node.call.Replayer;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.persistence.Persistence;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.RdbException;
import java.util.Arrays;
import java.util.List;

/**
 * Applies records and staged data, the same way on a primary as it writes them and on its replicas
 * as they read them. In the stream each is {@code baton1}, a byte for its kind, and its content.
 */
public final class ShardJournal {
  private static final byte[] MAGIC = "baton".getBytes(US_ASCII);
  private static final byte VERSION = '1';
  private static final byte RECORD = 'R';
  private static final int HEADER_BYTES = MAGIC.length + 2;

  private final Environment environment;
  private final Cluster cluster;
  private final Replication replication;
  private final Persistence persistence;
  private final Database database;
  private final Keyspace served;
  private final Keyspace hidden;
  private final PieceReader pieces;
  private final Replayer writes;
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

    this.database = dataset.databases().getFirst();
    this.served = database.keyspace();
    this.hidden = dataset.hidden().keyspace();
    this.pieces = new PieceReader(dataset);
    this.writes =
        new Replayer(
            commands,
            dataset,
            List.of(dataset.hidden()),
            call -> {
              throw new ProtocolException(call.text(0) + " is not a write that this node knows");
            });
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
    replicate(RECORD, text.getBytes(US_ASCII), 0, text.length());
  }

  /** A job's outcome is in the claim before the job leaves the ledger. */
  void writeClaimIfChanged() {
    Claim claim = cluster.topology().myself().claim();
    if (!claim.equals(ledger.claim())) {
      write(new ShardRecord.Claimed(claim));
    }
  }

  void stage(FrameType type, byte[] bytes, int offset, int length) throws ProtocolException {
    apply(type, bytes, offset, length);
    replicate(type.code, bytes, offset, length);
  }

  /** Takes the argument of a PING in the primary's stream. */
  void replay(Slice argument) throws ProtocolException {
    byte[] bytes = argument.array();
    int start = argument.offset();
    if (!isOurs(argument)) {
      return;
    }
    if (bytes[start + MAGIC.length] != VERSION) {
      throw new ProtocolException("its stream has a record of a newer Baton");
    }
    byte kind = bytes[start + MAGIC.length + 1];
    int length = argument.length() - HEADER_BYTES;
    if (kind == RECORD) {
      apply(parse(new String(bytes, start + HEADER_BYTES, length, US_ASCII)));
    } else {
      apply(FrameType.of(kind), bytes, start + HEADER_BYTES, length);
    }
  }

  static boolean movesKeys(Slice argument) throws ProtocolException {
    if (!isOurs(argument) || argument.array()[argument.offset() + MAGIC.length + 1] != RECORD) {
      return false;
    }
    int start = argument.offset() + HEADER_BYTES;
    return movesKeys(
        parse(new String(argument.array(), start, argument.length() - HEADER_BYTES, US_ASCII)));
  }

  private static boolean movesKeys(ShardRecord record) {
    return record instanceof ShardRecord.Dropped
        || (record instanceof JobState job && job.phase() != Phase.FORGOTTEN);
  }

  private static boolean isOurs(Slice argument) {
    int start = argument.offset();
    return argument.length() >= HEADER_BYTES
        && Arrays.equals(argument.array(), start, start + MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  private static ShardRecord parse(String text) throws ProtocolException {
    try {
      return ShardRecord.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("its stream has a damaged record: " + e.getMessage());
    }
  }

  private void replicate(byte kind, byte[] bytes, int offset, int length) {
    byte[] header = Arrays.copyOf(MAGIC, HEADER_BYTES);
    header[MAGIC.length] = VERSION;
    header[MAGIC.length + 1] = kind;
    replication.stream().writeRecord(header, bytes, offset, length);
  }

  private void apply(FrameType type, byte[] bytes, int offset, int length)
      throws ProtocolException {
    switch (type) {
      case PIECES -> {
        try {
          pieces.apply(bytes, offset, length, hidden);
        } catch (RdbException | StoreFullException e) {
          throw new ProtocolException("cannot stage keys: " + e.getMessage());
        }
      }
      case WRITES -> writes.applyWhole(bytes, offset, offset + length);
      case SCRIPTS, LIBRARIES -> throw new ProtocolException("cannot stage " + type);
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
      database.dropSlots(slots);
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
    switch (now) {
      case EXPORTING, PREPARED -> {}
      // Whatever an old data file had in these slots must not mix with what is coming.
      case IMPORTING -> {
        if (before != Phase.PREPARED) {
          keepAside(slots);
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
      persistence.droppedKeys().take(served, slots);
    }
  }

  private static void transfer(SlotSet slots, Keyspace from, Keyspace to) {
    slots.ranges().forEach(range -> from.moveSlots(range.first(), range.last(), to));
  }

  private static void drop(SlotSet slots, Keyspace keyspace) {
    slots.forEach(keyspace::dropSlot);
  }
}
