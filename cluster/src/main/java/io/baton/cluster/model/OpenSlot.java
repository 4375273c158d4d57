package io.baton.cluster.model;

import static java.util.stream.Collectors.joining;

import io.baton.protocol.KeySlot;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A slot whose keys are moving one by one between this shard and another's primary, the peer. */
public record OpenSlot(int slot, Direction direction, NodeId peer) {
  private static final Pattern WORD = Pattern.compile("\\[(\\d{1,5})-([<>])-(\\w+)]");
  private static final Pattern FIELD = Pattern.compile("(\\d{1,5})([<>])(\\w+)");

  /** Which way the keys go. The names are those of CLUSTER SETSLOT. */
  public enum Direction {
    MIGRATING,
    IMPORTING
  }

  public OpenSlot {
    if (slot < 0 || slot >= KeySlot.COUNT) {
      throw new IllegalArgumentException("not a slot: " + slot);
    }
  }

  /** Reads what {@link #word} wrote, or throws {@link IllegalArgumentException}. */
  public static OpenSlot parseWord(String word) {
    return parse(WORD.matcher(word));
  }

  /** Reads what {@link #field} wrote, or throws {@link IllegalArgumentException}. */
  public static OpenSlot parseField(String field) {
    return parse(FIELD.matcher(field));
  }

  /** What follows the slots on this node's own line. */
  public static String words(List<OpenSlot> slots) {
    return slots.stream().map(open -> " " + open.word()).collect(joining());
  }

  public boolean isImporting() {
    return direction == Direction.IMPORTING;
  }

  /** As CLUSTER NODES and the cluster file have it. */
  String word() {
    return "[" + slot + "-" + arrow() + "-" + peer + "]";
  }

  /** As a full sync has it. */
  public String field() {
    return slot + arrow() + peer;
  }

  private String arrow() {
    return isImporting() ? "<" : ">";
  }

  private static OpenSlot parse(Matcher parts) {
    if (!parts.matches()) {
      throw new IllegalArgumentException("an open slot needs a number, an arrow and a node");
    }
    return new OpenSlot(
        Integer.parseInt(parts.group(1)),
        parts.group(2).equals("<") ? Direction.IMPORTING : Direction.MIGRATING,
        new NodeId(parts.group(3)));
  }
}
