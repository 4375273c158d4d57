package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;

import io.baton.node.move.Moves;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.remote.KnownError;
import io.baton.store.bytes.Slice;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Applies one source's stream of writes to a target whose slots may be divided differently. */
final class Forwarder {
  static final String RESHARDED = "slots moved in the source; import again when it is calm";

  private final PrimaryConnections target;
  private final SlotSet slots;
  private final TargetContents existing;
  private final KeyPositions positions = new KeyPositions();
  private int database;

  /** Forwards the stream of a shard that has these slots. */
  Forwarder(PrimaryConnections target, SlotSet slots, TargetContents existing) {
    this.target = target;
    this.slots = slots;
    this.existing = existing;
  }

  void select(int index) {
    database = index;
  }

  void forward(Request request) throws IOException, ProtocolException {
    switch (StreamRecord.of(request)) {
      case ANNOTATION, TRANSACTION_BOUNDARY, SCRIPT_CACHE, LINK_ONLY -> {}
      case SELECT -> database = Integer.parseInt(request.text(1));
      case PING -> {
        if (request.count() == 2 && Moves.movesKeys(Slice.of(request.bytes(1)))) {
          throw new IOException(RESHARDED);
        }
      }
      case SLOT_MOVE -> throw new IOException(RESHARDED);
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

  private void clear(int index) throws IOException {
    if (existing.merging()) {
      throw new IOException(
          "the source was flushed or must be copied again, which would delete the keys that were"
              + " in the target before");
    }
    if (index != 0 && target.isClustered()) {
      return;
    }
    if (slots.equals(SlotSet.ALL)) {
      target.requireAll(index, command("FLUSHDB", "ASYNC"));
      return;
    }
    target.scan(
        index,
        keys -> {
          for (byte[] key : keys) {
            if (slots.contains(KeySlot.of(key))) {
              target.send(index, key, command("UNLINK", key));
            }
          }
        });
  }

  /** Loads a library of a snapshot. */
  void loadLibrary(byte[] code) throws IOException {
    List<byte[]> load = command("FUNCTION", "LOAD", "REPLACE", code);
    existing.requireSpared(load);
    target.requireAll(0, load);
  }

  /** Every shard of a cluster may tell of the same change. */
  private void forwardFunctions(List<byte[]> words) throws IOException {
    existing.requireSpared(words);
    for (Reply reply : target.callAll(0, words)) {
      if (reply instanceof Reply.Failure(String message)
          && !KnownError.FUNCTION_EXISTS.matches(reply)
          && !KnownError.LIBRARY_NOT_FOUND.matches(reply)) {
        throw new IOException("the target refused FUNCTION: " + message);
      }
    }
  }

  private void forwardWrite(Request request, List<byte[]> words) throws IOException {
    CommandSpec spec = CommandTable.SPECS.find(request);
    if (spec == null || !spec.accepts(request.count())) {
      throw new IOException(
          "the source ran " + Wording.quote(words.getFirst()) + ", which Baton lacks");
    }
    positions.clear();
    spec.findKeys(request, positions);
    int[] keys = IntStream.range(0, positions.count()).map(positions::get).toArray();
    if (keys.length == 0) {
      target.requireAll(database, words);
    } else if (!target.isClustered()
        || IntStream.of(keys).map(at -> KeySlot.of(words.get(at))).distinct().count() == 1) {
      target.send(database, words.get(keys[0]), words);
    } else {
      new CrossSlotWrite(target, database, words, keys).apply(spec);
    }
  }

  private static List<byte[]> wordsOf(Request request) {
    return IntStream.range(0, request.count()).mapToObj(request::bytes).toList();
  }
}
