package io.baton.cluster.file;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node as a line of CLUSTER NODES or of the cluster file, which share their syntax. */
public record NodeLine(
    NodeId id,
    Address address,
    Profile profile,
    NodeId shardId,
    boolean myself,
    boolean primary,
    @Nullable NodeId primaryId,
    Claim claim) {
  private static final int FIXED_FIELDS = 8;
  private static final int BUS_PORT_OFFSET = 10_000;
  private static final Pattern ADDRESS =
      Pattern.compile("\\[?([^,\\]]*)]?:(\\d{0,5})(?:@(\\d{0,5}))?(,.*)?");
  private static final Pattern SHARD_ID = Pattern.compile(",shard-id=([^,]*)");
  private static final Set<String> FLAGS =
      Set.of(
          "myself",
          "master",
          "primary",
          "slave",
          "replica",
          "fail?",
          "fail",
          "handshake",
          "noaddr",
          "nofailover",
          "noflags");

  /**
   * Reads the words of a line of the file.
   *
   * @throws IllegalArgumentException with what is wrong
   */
  static NodeLine parse(List<String> words) {
    if (words.size() < FIXED_FIELDS) {
      throw new IllegalArgumentException("a node needs " + FIXED_FIELDS + " fields");
    }
    NodeId id = new NodeId(words.get(0));
    Matcher address = ADDRESS.matcher(words.get(1));
    if (!address.matches()) {
      throw new IllegalArgumentException("the address is not ip:port@busport");
    }
    Matcher shardId = SHARD_ID.matcher(words.get(1));
    List<String> flags = List.of(words.get(2).toLowerCase(Locale.ROOT).split(",", -1));
    if (!FLAGS.containsAll(flags)) {
      throw new IllegalArgumentException("an unknown flag");
    }
    boolean primary = !flags.contains("slave") && !flags.contains("replica");
    int port = Integer.parseInt("0" + address.group(2));
    // Before Redis 4, the bus was always at the same distance.
    int busPort =
        address.group(3) == null
            ? (port + BUS_PORT_OFFSET) & 0xffff
            : Integer.parseInt("0" + address.group(3));
    return new NodeLine(
        id,
        new Address(address.group(1), port, busPort),
        Profile.parse(Objects.requireNonNullElse(address.group(4), "")),
        shardId.find() ? new NodeId(shardId.group(1)) : id,
        flags.contains("myself"),
        primary,
        primary || words.get(3).equals("-") ? null : new NodeId(words.get(3)),
        new Claim(
            ClusterFile.number("the epoch", words.get(6)),
            slots(
                words.stream()
                    .skip(FIXED_FIELDS)
                    .filter(word -> !isEmptyRange(word))
                    .collect(Collectors.joining(",")))));
  }

  /** A primary of which only the ID is known, until another node tells of it. */
  static NodeLine unlisted(NodeId id, NodeId shardId) {
    return new NodeLine(id, Address.UNKNOWN, Profile.NONE, shardId, false, true, null, Claim.NONE);
  }

  NodeLine with(boolean isMyself, SlotSet slots) {
    return new NodeLine(
        id,
        address,
        profile,
        shardId,
        isMyself,
        primary,
        primaryId,
        new Claim(claim.epoch(), slots));
  }

  NodeLine asPrimary() {
    return new NodeLine(id, address, profile, shardId, myself, true, null, claim);
  }

  private static boolean isEmptyRange(String word) {
    String[] ends = word.split("-", -1);
    return word.matches("\\d{1,5}-\\d{1,5}")
        && Integer.parseInt(ends[0]) > Integer.parseInt(ends[1]);
  }

  static SlotSet slots(String list) {
    try {
      return SlotSet.parse(list);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("slots are numbers or ranges from 0 to 16383", e);
    }
  }

  String forFile() {
    return format(profile.forFile() + ",tls-port=0,shard-id=" + shardId, "", 0, 0, false);
  }

  /** As CLUSTER NODES has it. {@code health} is a further flag with its comma, or empty. */
  public String forClients(String health, long pingSent, long pongReceived, boolean connected) {
    String details = profile.hostname().isEmpty() ? "" : "," + profile.hostname();
    return format(details, health, pingSent, pongReceived, connected);
  }

  private String format(
      String details, String health, long pingSent, long pongReceived, boolean connected) {
    String flags =
        (myself ? "myself," : "")
            + (primary ? "master" : "slave")
            + health
            + (myself || address.isKnown() ? "" : ",noaddr");
    String line =
        String.join(
            " ",
            id.hex(),
            address + details,
            flags,
            primaryId == null ? "-" : primaryId.hex(),
            Long.toString(pingSent),
            Long.toString(pongReceived),
            Long.toString(claim.epoch()),
            myself || connected ? "connected" : "disconnected");
    return claim.slots().isEmpty() ? line : line + " " + claim.slots().format(" ");
  }
}
