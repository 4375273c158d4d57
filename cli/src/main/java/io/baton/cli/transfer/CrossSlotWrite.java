package io.baton.cli.transfer;

import static io.baton.cli.transfer.Primaries.command;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A standalone source's write whose keys lie in several slots of the target. */
final class CrossSlotWrite {
  private final Primaries target;
  private final int database;
  private final List<byte[]> words;
  private final int[] keyPositions;

  CrossSlotWrite(Primaries target, int database, List<byte[]> words, int[] keyPositions) {
    this.target = target;
    this.database = database;
    this.words = words;
    this.keyPositions = keyPositions;
  }

  /** A source passes on only the writes that took effect, so no condition needs checking. */
  void apply(String name) throws IOException {
    if (!Set.of("del", "unlink", "mset", "msetnx").contains(name)) {
      applyToCopies();
      return;
    }
    for (int at : keyPositions) {
      byte[] key = words.get(at);
      target.send(
          database,
          key,
          name.startsWith("mset")
              ? command("SET", key, words.get(at + 1))
              : command("UNLINK", key));
    }
  }

  /** Copies the keys into one slot, runs the command there, and copies them back. */
  private void applyToCopies() throws IOException {
    String prefix = "{baton-import:" + UUID.randomUUID() + "}";
    Map<Reply.Bulk, byte[]> copies = new LinkedHashMap<>();
    List<byte[]> renamed = new ArrayList<>(words);
    for (int at : keyPositions) {
      byte[] fresh = (prefix + at).getBytes(US_ASCII);
      renamed.set(at, copies.computeIfAbsent(new Reply.Bulk(words.get(at)), _ -> fresh));
    }
    for (Map.Entry<Reply.Bulk, byte[]> pair : copies.entrySet()) {
      copy(pair.getKey().bytes(), pair.getValue());
    }
    target.send(database, renamed.get(keyPositions[0]), renamed);
    for (Map.Entry<Reply.Bulk, byte[]> pair : copies.entrySet()) {
      copy(pair.getValue(), pair.getKey().bytes());
      target.send(database, pair.getValue(), command("UNLINK", pair.getValue()));
    }
  }

  private void copy(byte[] from, byte[] to) throws IOException {
    List<Reply> replies = new ArrayList<>();
    target.send(database, from, command("DUMP", from), replies::add);
    target.send(database, from, command("PEXPIRETIME", from), replies::add);
    target.drain();
    long deadline = Math.max(0, replies.getLast().asLong());
    target.send(
        database,
        to,
        replies.getFirst() instanceof Reply.Bulk payload
            ? command("RESTORE", to, deadline, payload.bytes(), "REPLACE", "ABSTTL")
            : command("UNLINK", to));
  }
}
