package io.baton.transfer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.node.aof.MoveMarker;
import io.baton.node.call.PeerSlotRecords;
import io.baton.node.move.Moves;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a file holds. */
final class Inventory implements SnapshotScanner.Visitor, DataFiles.Commands {
  private static final Pattern TIMED_WRITES = Pattern.compile(".*(expire|setex|getex|restore).*");

  private final Map<Integer, Map<String, Long>> keysByType = new TreeMap<>();
  private final Map<String, String> origin = new LinkedHashMap<>();
  private DatabaseLayout layout = DatabaseLayout.NONE_WHOLE;
  private long keys;
  private long withDeadline;
  private long libraries;
  private long writes;
  private int database;
  private int highestDatabase;
  private boolean movesSlots;
  private boolean hasDeadlines;

  @Override
  public void key(int index, Entry entry) {
    keys++;
    hasDeadlines |= entry.deadline() != Keyspace.NO_DEADLINE || entry.hasFieldDeadlines();
    withDeadline += entry.deadline() == Keyspace.NO_DEADLINE ? 0 : 1;
    highestDatabase = Math.max(highestDatabase, index);
    keysByType
        .computeIfAbsent(index, _ -> new TreeMap<>())
        .merge(entry.type().label(), 1L, Long::sum);
  }

  @Override
  public void library(byte[] code) {
    libraries++;
  }

  @Override
  public void field(String name, byte[] value) {
    layout = SnapshotScanner.layoutIn(name, value).orElse(layout);
    if (Set.of("redis-ver", "valkey-ver", "baton-format", "ctime").contains(name)) {
      origin.put(name, new String(value, ISO_8859_1).replaceAll("[^\\w.-]", "?"));
    }
  }

  @Override
  public void importUnderWay() {
    movesSlots = true;
  }

  @Override
  public void partBegins() {
    database = 0;
  }

  @Override
  public void take(Request request) throws ProtocolException {
    StreamRecord kind = StreamRecord.of(request);
    if (kind == StreamRecord.ANNOTATION) {
      return;
    }
    if (MoveMarker.matches(request)
        || PeerSlotRecords.marksAnImport(request)
        || PeerSlotRecords.emptiesSlots(request)) {
      movesSlots = true;
      return;
    }
    CommandSpec spec = CommandTable.SPECS.find(request);
    if (spec == null || !spec.accepts(request.count())) {
      throw cannotReplay(request);
    }
    // Valkey also logs PFCOUNT, a read that caches its result in its key.
    if (spec.has(CommandFlag.WRITE) || request.is(0, "PFCOUNT")) {
      writes++;
      hasDeadlines |= maySetDeadline(spec, request);
      highestDatabase = Math.max(highestDatabase, database);
      return;
    }
    switch (kind) {
      case SELECT -> {
        if (!request.text(1).matches("[0-9]{1,5}")) {
          throw new ProtocolException("an impossible database");
        }
        database = Integer.parseInt(request.text(1));
      }
      case PING ->
          movesSlots |= request.count() == 2 && Moves.movesKeys(Slice.of(request.bytes(1)));
      case TRANSACTION_BOUNDARY, SCRIPT_CACHE -> {}
      default -> throw cannotReplay(request);
    }
  }

  private static boolean maySetDeadline(CommandSpec spec, Request request) {
    return TIMED_WRITES.matcher(spec.name()).matches()
        || (request.is(0, "SET") && request.count() > 4);
  }

  private static ProtocolException cannotReplay(Request request) {
    return new ProtocolException(
        "a command that Baton cannot replay, " + Wording.quote(request.bytes(0)) + ",");
  }

  long keys() {
    return keys;
  }

  long writes() {
    return writes;
  }

  /** Whether a logged write may renew a deadline that has passed since. */
  boolean mayRenewDeadlines() {
    return writes > 0 && hasDeadlines;
  }

  DatabaseLayout layout() {
    return layout;
  }

  int highestDatabase() {
    return highestDatabase;
  }

  /** Whether it has records that only a cluster node can make sense of. */
  boolean movesSlots() {
    return movesSlots;
  }

  void print(PrintWriter out) {
    if (!origin.isEmpty()) {
      out.println("Snapshot by " + writer() + takenAt());
      out.printf("  %s, %,d with a deadline%n", Wording.count(keys, "key"), withDeadline);
    }
    keysByType.forEach(
        (index, types) ->
            out.println(
                types.entrySet().stream()
                    .map(
                        type ->
                            String.format(Locale.ROOT, "%s %,d", type.getKey(), type.getValue()))
                    .collect(Collectors.joining(", ", "  database " + index + ": ", ""))));
    if (libraries > 0) {
      out.println("  libraries of functions: " + libraries);
    }
    if (writes > 0) {
      out.println(Wording.count(writes, "logged write"));
    }
    if (movesSlots) {
      out.println(
          "It has a move of slots, so only a cluster node of Baton, or of the server that made the"
              + " move, can load it.");
    }
  }

  private String writer() {
    if (origin.containsKey("baton-format")) {
      return "Baton";
    }
    return origin.containsKey("valkey-ver")
        ? "Valkey " + origin.get("valkey-ver")
        : "Redis " + origin.getOrDefault("redis-ver", "of an unknown version");
  }

  private String takenAt() {
    String seconds = origin.getOrDefault("ctime", "");
    return seconds.matches("[0-9]{1,11}")
        ? ", taken at " + Instant.ofEpochSecond(Long.parseLong(seconds))
        : "";
  }
}
