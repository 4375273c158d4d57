package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.PeerSlotRecords;
import io.baton.node.move.Moves;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.remote.KnownError;
import io.baton.store.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Applies one source's stream of writes to a target whose slots may be divided differently. */
final class Forwarder {

  private final PrimaryConnections target;

  private final TargetContents existing;
  private final KeyPositions positions = new KeyPositions();
  private DatabaseLayout sourceLayout = DatabaseLayout.NONE_WHOLE;
  private int database;
  private SlotSet slots;

  /** Forwards what a shard's stream does in these slots. */
  Forwarder(PrimaryConnections target, SlotSet slots, TargetContents existing) {
    this.target = target;
    this.slots = slots;
    this.existing = existing;
  }

  /** They become fewer when the stream replaces a slot's keys without naming them. */
  SlotSet slots() {
    return slots;
  }

  void setSlots(SlotSet followed) {
    slots = followed;
  }

  void select(int index) {
    database = index;
  }

  void setSourceLayout(DatabaseLayout layout) {
    sourceLayout = layout;
  }

  /** Whether a key of the source is in these slots. If so, it replaces any of the target's own. */
  boolean takes(int index, byte[] key) {
    boolean taken = serves(index, key);
    if (taken) {
      existing.ownKeys().forget(index, key);
    }
    return taken;
  }

  private boolean serves(int index, byte[] key) {
    return slots.contains(sourceLayout.slotOf(index, key));
  }

  void forward(Request request) throws IOException, ProtocolException {
    switch (StreamRecord.of(request)) {
      case ANNOTATION, TRANSACTION_BOUNDARY, SCRIPT_CACHE, LINK_ONLY -> {}
      case SELECT -> database = Integer.parseInt(request.text(1));
      case PING -> {
        if (request.count() == 2) {
          slots = slots.minus(Moves.slotsReplacedBy(Slice.of(request.bytes(1))));
        }
      }
      case SLOT_MOVE -> forwardMove(request);
      case FLUSHALL -> clear();
      case FLUSHDB -> clear(database);
      case FUNCTION -> forwardFunctions(wordsOf(request));
      case COMMAND -> forwardWrite(request, wordsOf(request));
    }
  }

  /** Deletes all that came from this source. */
  void clear() throws IOException {
    for (int index : target.databases()) {
      clear(index);
    }
  }

  /** Deletes what an earlier owner of these slots has brought. The target's own keys stay. */
  void clearForNewOwner() throws IOException {
    for (int index : target.databases()) {
      unlinkKeys(index);
    }
    target.drain();
  }

  private void clear(int index) throws IOException {
    if (slots.isEmpty()) {
      return;
    }
    if (existing.merging()) {
      throw new IOException(
          "the source was flushed or must be copied again, which would delete the keys that were"
              + " in the target before");
    }
    if (!target.databases().contains(index)) {
      return;
    }
    if (slots.equals(SlotSet.ALL)) {
      target.requireIn(index, command("FLUSHDB", "ASYNC"));
      return;
    }
    unlinkKeys(index);
  }

  private void unlinkKeys(int index) throws IOException {
    target.scan(
        index,
        keys -> {
          for (byte[] key : keys) {
            if (serves(index, key) && !existing.ownKeys().contains(index, key)) {
              target.send(index, key, command("UNLINK", key));
            }
          }
        });
  }

  /** Loads a library of a snapshot. */
  void loadLibrary(byte[] code) throws IOException {
    List<byte[]> load = command("FUNCTION", "LOAD", "REPLACE", code);
    existing.requireSpared(load);
    target.requireAll(load);
  }

  /** Every shard of a cluster may tell of the same change. */
  private void forwardFunctions(List<byte[]> words) throws IOException {
    existing.requireSpared(words);
    for (Reply reply : target.callAll(words)) {
      if (reply instanceof Reply.Failure(String message)
          && !KnownError.FUNCTION_EXISTS.matches(reply)
          && !KnownError.LIBRARY_NOT_FOUND.matches(reply)) {
        throw new IOException("the target refused FUNCTION: " + message);
      }
    }
  }

  /** A key that comes back into a followed slot is a write like any other. */
  private void forwardMove(Request request) throws IOException, ProtocolException {
    if (request.is(0, "RESTORE-ASKING")) {
      List<byte[]> words = new ArrayList<>(wordsOf(request));
      words.set(0, "RESTORE".getBytes(US_ASCII));
      forwardWrite(request, words);
    } else if (PeerSlotRecords.emptiesSlots(request)) {
      slots = slots.minus(PeerSlotRecords.emptiedBy(request));
    }
  }

  private void forwardWrite(Request request, List<byte[]> words) throws IOException {
    CommandSpec spec = CommandTable.SPECS.find(request);
    if (spec == null || !spec.accepts(request.count()) || PeerSlotRecords.emptiesSlots(request)) {
      throw new IOException(
          "the source ran " + Wording.quote(words.getFirst()) + ", which Baton lacks");
    }
    if (target.hasOnlyOneDatabase() && namesADatabase(request)) {
      throw new IOException(
          "the source ran "
              + Wording.quote(words.getFirst())
              + " on another database, and --database takes only one");
    }
    positions.clear();
    spec.findKeys(request, positions);
    int[] keys = IntStream.range(0, positions.count()).map(positions::get).toArray();
    for (int at : keys) {
      if (!takes(database, words.get(at))) {
        return;
      }
    }
    if (keys.length == 0) {
      target.requireIn(database, words);
    } else if (target.takesTogether(database, IntStream.of(keys).mapToObj(words::get))) {
      target.send(database, words.get(keys[0]), words);
    } else {
      new CrossSlotWrite(target, database, words, keys).apply(spec);
    }
  }

  private static boolean namesADatabase(Request request) {
    return request.is(0, "MOVE")
        || request.is(0, "SWAPDB")
        || (request.is(0, "COPY")
            && IntStream.range(3, request.count()).anyMatch(at -> request.is(at, "DB")));
  }

  private static List<byte[]> wordsOf(Request request) {
    return IntStream.range(0, request.count()).mapToObj(request::bytes).toList();
  }
}
