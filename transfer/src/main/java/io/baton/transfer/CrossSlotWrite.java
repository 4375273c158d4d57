package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A standalone source's write whose keys lie in several slots of the target. */
final class CrossSlotWrite {
  private final PrimaryConnections target;
  private final int database;
  private final List<byte[]> words;
  private final int[] keyPositions;

  CrossSlotWrite(PrimaryConnections target, int database, List<byte[]> words, int[] keyPositions) {
    this.target = target;
    this.database = database;
    this.words = words;
    this.keyPositions = keyPositions;
  }

  /** A command that the proxy may split is applied key by key here too. */
  void apply(CommandSpec spec) throws IOException {
    // A source passes on an MSETNX only if it took effect, so its condition needs no check.
    boolean unconditional = spec.name().equals("msetnx");
    if (!unconditional && !(spec.proxy() instanceof ProxyPolicy.Split)) {
      applyToCopies();
      return;
    }
    int step = spec.keys().getFirst().step();
    for (int at : keyPositions) {
      List<byte[]> part = new ArrayList<>(command(unconditional ? "MSET" : spec.name()));
      part.addAll(words.subList(at, at + step));
      target.send(database, words.get(at), part);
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
