package io.baton.cluster.file;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a cluster file that Baton or Valkey wrote. */
public final class ClusterFileParser {
  private final List<NodeLine> others = new ArrayList<>();
  private final List<OpenSlot> openSlots = new ArrayList<>();
  private final Set<NodeId> ids = new HashSet<>();
  private final SortedMap<String, String> notes = new TreeMap<>();
  private final NavigableSet<NodeId> authenticated = new TreeSet<>();
  private @Nullable NodeLine myself;
  private SlotSet othersSlots = SlotSet.EMPTY;
  private SlotSet suspended = SlotSet.EMPTY;
  private long currentEpoch = -1;
  private long lastVoteEpoch = -1;
  private int lineNumber;
  private int myLineNumber;

  private ClusterFileParser() {}

  public static ClusterFile parse(String text) throws ClusterFileException {
    ClusterFileParser parser = new ClusterFileParser();
    List<List<String>> lines =
        text.replace("\uFEFF", "")
            .lines()
            .map(line -> List.of(line.strip().split("\\s+")))
            .toList();
    try {
      // A later format may have changed anything else, so its number is looked for first.
      parser.read(lines, parser::checkFormat);
      parser.read(lines, parser::line);
      return parser.finish();
    } catch (IllegalArgumentException e) {
      throw new ClusterFileException(parser.lineNumber, String.valueOf(e.getMessage()));
    }
  }

  private void read(List<List<String>> lines, Consumer<List<String>> action) {
    lineNumber = 0;
    for (List<String> words : lines) {
      lineNumber++;
      if (!words.getFirst().isEmpty()) {
        action.accept(words);
      }
    }
  }

  private void checkFormat(List<String> words) {
    for (int i = 1; isVariables(words) && i + 1 < words.size(); i += 2) {
      if (words.get(i).equalsIgnoreCase("batonFormat")) {
        long format = ClusterFile.number("batonFormat", words.get(i + 1));
        require(
            format <= ClusterFile.FORMAT,
            "a newer Baton wrote format " + format + "; this one reads " + ClusterFile.FORMAT);
      }
    }
  }

  private void line(List<String> words) {
    if (isVariables(words)) {
      require(words.size() % 2 == 1, "a variable has no value");
      for (int i = 1; i < words.size(); i += 2) {
        variable(words.get(i), words.get(i + 1));
      }
    } else {
      Predicate<String> isOpenSlot = word -> word.startsWith("[");
      node(NodeLine.parse(words.stream().filter(isOpenSlot.negate()).toList()));
      words.stream().filter(isOpenSlot).map(OpenSlot::parseWord).forEach(openSlots::add);
    }
  }

  private void variable(String name, String value) {
    switch (name.toLowerCase(Locale.ROOT)) {
      case "currentepoch" -> currentEpoch = ClusterFile.number("currentEpoch", value);
      case "lastvoteepoch" -> lastVoteEpoch = ClusterFile.number("lastVoteEpoch", value);
      case "batonsuspended" -> suspended = NodeLine.slots(value);
      case "batonauthenticated" ->
          Stream.of(value.split(",", -1)).map(NodeId::new).forEach(authenticated::add);
      default -> {
        if (name.startsWith(ClusterFile.NOTE_PREFIX)) {
          notes.put(name.substring(ClusterFile.NOTE_PREFIX.length()), value);
        }
      }
    }
  }

  private void node(NodeLine node) {
    require(ids.add(node.id()), "node " + node.id() + " is listed twice");
    SlotSet slots = node.claim().slots();
    if (node.myself()) {
      require(myself == null, "a second node is flagged myself");
      myself = node;
      myLineNumber = lineNumber;
    } else {
      require(!othersSlots.intersects(slots), "an earlier line has some of the same slots");
      othersSlots = othersSlots.union(slots);
      others.add(node);
    }
  }

  private ClusterFile finish() {
    require(
        currentEpoch >= 0 && lastVoteEpoch >= 0,
        "the file is cut short: currentEpoch and lastVoteEpoch should end it");
    if (myself == null) {
      throw new IllegalArgumentException("the file ends, and no node is flagged myself");
    }
    lineNumber = myLineNumber;
    NodeId primaryId = myself.primaryId();
    require(
        myself.primary() || others.stream().anyMatch(other -> other.id().equals(primaryId)),
        "this node is a replica, but its primary is not listed");
    return new ClusterFile(
        myself, others, currentEpoch, lastVoteEpoch, suspended, authenticated, openSlots, notes);
  }

  private static boolean isVariables(List<String> words) {
    return words.getFirst().equalsIgnoreCase("vars");
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
