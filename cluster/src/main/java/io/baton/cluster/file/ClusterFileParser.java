package io.baton.cluster.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a cluster file that Baton, Valkey or Redis wrote. It forgives in them what Valkey forgives.
 */
public final class ClusterFileParser {
  private final Map<NodeId, NodeLine> nodes = new LinkedHashMap<>();
  private final List<OpenSlot> openSlots = new ArrayList<>();

  private final SortedMap<String, String> notes = new TreeMap<>();
  private final NavigableSet<NodeId> authenticated = new TreeSet<>();
  private @Nullable NodeId myId;
  private SlotSet listedSlots = SlotSet.EMPTY;
  private SlotSet suspended = SlotSet.EMPTY;
  private long currentEpoch = -1;
  private long lastVoteEpoch = -1;
  private int lineNumber;
  private boolean byBaton;

  private ClusterFileParser() {}

  public static ClusterFile parse(String text) throws ClusterFileException {
    ClusterFileParser parser = new ClusterFileParser();
    List<String> lines = text.replace("\uFEFF", "").lines().toList();

    try {
      // A later format may have changed anything else, so its number is looked for first.
      parser.read(lines, parser::checkFormat);
      parser.read(lines, parser::line);
      return parser.finish();
    } catch (IllegalArgumentException e) {
      throw new ClusterFileException(parser.lineNumber, String.valueOf(e.getMessage()));
    }
  }

  private void read(List<String> lines, Consumer<List<String>> action) {
    lineNumber = 0;
    for (String line : lines) {
      lineNumber++;
      List<String> words = split(line);
      if (!words.isEmpty()) {
        action.accept(words);
      }
    }
  }

  private static List<String> split(String line) {
    byte[] bytes = line.getBytes(UTF_8);
    return Words.split(bytes, 0, bytes.length).stream()
        .map(word -> new String(word, UTF_8))
        .toList();
  }

  private void checkFormat(List<String> words) {
    for (int i = 1; isVariables(words) && i + 1 < words.size(); i += 2) {
      if (words.get(i).equalsIgnoreCase("batonFormat")) {
        byBaton = true;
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
      Predicate<String> isOpenSlot = word -> word.startsWith("[") && !word.contains(":");
      NodeLine node = NodeLine.parse(words.stream().filter(isOpenSlot.negate()).toList());
      // A node that has not finished its handshake goes by a made-up ID.
      if (node.myself() || !words.get(2).contains("handshake")) {
        node(node);
      }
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

  /** A node's last line describes it, and a slot that two nodes list stays with the first. */
  private void node(NodeLine node) {
    if (node.myself()) {
      require(myId == null, "a second node is flagged myself");
      myId = node.id();
    }
    boolean mine = node.id().equals(myId);
    SlotSet slots = node.claim().slots();
    // Baton lists its own suspended slots on their rivals' lines too.
    if (node.primary() && !(mine && byBaton)) {
      slots = slots.minus(listedSlots);
      listedSlots = listedSlots.union(slots);
    }
    NodeLine earlier = nodes.get(node.id());
    nodes.put(
        node.id(), node.with(mine, earlier == null ? slots : slots.union(earlier.claim().slots())));
  }

  private ClusterFile finish() {
    require(
        !byBaton || (currentEpoch >= 0 && lastVoteEpoch >= 0),
        "the file is cut short: currentEpoch and lastVoteEpoch should end it");
    long epoch =
        Math.max(
            currentEpoch,
            nodes.values().stream().mapToLong(node -> node.claim().epoch()).max().orElse(0));
    NodeLine myself = nodes.remove(myId);
    if (myself == null) {
      throw new IllegalArgumentException("the file ends, and no node is flagged myself");
    }
    NodeId primaryId = myself.primaryId();
    if (primaryId == null || primaryId.equals(myId)) {
      myself = myself.asPrimary();
    } else {
      nodes.putIfAbsent(primaryId, NodeLine.unlisted(primaryId, myself.shardId()));
    }
    // Without a record of its last vote, it may have voted in any epoch that it knows of.
    return new ClusterFile(
        myself,
        List.copyOf(nodes.values()),
        epoch,
        lastVoteEpoch < 0 ? epoch : lastVoteEpoch,
        suspended,
        authenticated,
        openSlots,
        notes);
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
