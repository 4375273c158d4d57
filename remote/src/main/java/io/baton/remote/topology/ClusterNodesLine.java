package io.baton.remote.topology;

import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView.Flag;
import io.baton.remote.topology.NodeView.OpenSlot;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses {@code id ip:port@bus flags primary ping pong epoch link slot...}. */
final class ClusterNodesLine {
  private static final Pattern ADDRESS = Pattern.compile("([^,]*):(\\d+)@(\\d+)(,.*)?");
  private static final Pattern OPEN_SLOT = Pattern.compile("\\[(\\d+)-([<>])-(\\w*)]");
  private static final int FIXED_FIELDS = 8;

  private ClusterNodesLine() {}

  /** The node's shard is named after its primary. */
  static NodeView parse(String line, Endpoint asked) {
    List<String> fields = List.of(line.strip().split(" ", -1));
    if (fields.size() < FIXED_FIELDS) {
      throw new IllegalArgumentException("a line has too few fields");
    }
    String id = fields.getFirst();
    String primaryId = fields.get(3).equals("-") ? "" : fields.get(3);
    Set<Flag> flags = flags(fields.get(2), fields.get(7));
    StringJoiner ranges = new StringJoiner(",");
    List<OpenSlot> openSlots = new ArrayList<>();
    for (String field : fields.subList(FIXED_FIELDS, fields.size())) {
      Matcher open = OPEN_SLOT.matcher(field);
      if (open.matches()) {
        openSlots.add(
            new OpenSlot(
                Integer.parseInt(open.group(1)), open.group(2).equals("<"), open.group(3)));
      } else {
        ranges.add(field);
      }
    }
    // A node that has met no other does not know its own address.
    NodeRef ref = ref(id, fields.get(1), flags.contains(Flag.MYSELF) ? asked.host() : "");
    return new NodeView(
        ref,
        ref.address(),
        primaryId.isEmpty() ? id : primaryId,
        primaryId,
        flags,
        Long.parseUnsignedLong(fields.get(6)),
        SlotSet.parse(ranges.toString()),
        openSlots);
  }

  private static Set<Flag> flags(String words, String linkState) {
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    for (String word : words.split(",", -1)) {
      switch (word) {
        case "myself" -> flags.add(Flag.MYSELF);
        case "slave" -> flags.add(Flag.REPLICA);
        case "fail?" -> flags.add(Flag.SUSPECTED);
        case "fail" -> flags.add(Flag.FAILED);
        case "handshake" -> flags.add(Flag.HANDSHAKE);
        default -> {}
      }
    }
    if (!linkState.equals("connected")) {
      flags.add(Flag.DISCONNECTED);
    }
    return flags;
  }

  private static NodeRef ref(String id, String field, String hostIfUnknown) {
    Matcher address = ADDRESS.matcher(field);
    if (!address.matches()) {
      throw new IllegalArgumentException("an address is not ip:port@busport");
    }
    String host = address.group(1).isEmpty() ? hostIfUnknown : address.group(1);
    return new NodeRef(
        id,
        new Endpoint(host, Integer.parseInt(address.group(2))),
        Integer.parseInt(address.group(3)));
  }
}
