package io.baton.cluster.file;

import static java.util.stream.Collectors.joining;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.regex.Pattern;

/**
 * The contents of the cluster file, in the syntax of Valkey's nodes.conf. What only Baton needs is
 * in variables, which Valkey ignores.
 *
 * @param suspended this node's slots that a third node has reported as another's; they are on both
 *     nodes' lines
 * @param authenticated the other nodes that have proved a password on the bus
 */
public record ClusterFile(
    NodeLine myself,
    List<NodeLine> others,
    long currentEpoch,
    long lastVoteEpoch,
    SlotSet suspended,
    NavigableSet<NodeId> authenticated,
    List<OpenSlot> openSlots,
    SortedMap<String, String> notes) {
  static final int FORMAT = 1;
  static final String NOTE_PREFIX = "batonNote:";

  /** Printable, with nothing that Valkey would take for the end of a word or for a quotation. */
  public static final Pattern TOKEN = Pattern.compile("[!-~&&[^\"']]+");

  static long number(String what, String text) {
    try {
      long number = Long.parseLong(text);
      if (number >= 0) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(what + " is not a number", e);
    }
    throw new IllegalArgumentException(what + " is negative");
  }

  /**
   * The format comes first and the epochs last, so that a file cut short is known by their absence.
   */
  public String render() {
    StringBuilder text = new StringBuilder("vars batonFormat " + FORMAT + "\n");
    text.append(myself.forFile()).append(OpenSlot.words(openSlots)).append('\n');
    for (NodeLine other : others) {
      text.append(other.forFile()).append('\n');
    }
    if (!suspended.isEmpty()) {
      text.append("vars batonSuspended ").append(suspended).append('\n');
    }
    if (!authenticated.isEmpty()) {
      text.append("vars batonAuthenticated ");
      text.append(authenticated.stream().map(NodeId::hex).collect(joining(","))).append('\n');
    }
    for (Map.Entry<String, String> note : notes.entrySet()) {
      text.append("vars ").append(NOTE_PREFIX).append(note.getKey());
      text.append(' ').append(note.getValue()).append('\n');
    }
    text.append("vars currentEpoch ").append(currentEpoch);
    text.append(" lastVoteEpoch ").append(lastVoteEpoch);
    return text.append('\n').toString();
  }
}
