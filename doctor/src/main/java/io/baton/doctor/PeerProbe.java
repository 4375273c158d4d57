package io.baton.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.doctor.KeyFacts.BigKey;
import io.baton.doctor.KeyFacts.LargeRead;
import io.baton.protocol.Words;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.remote.blocking.Connector;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds out from Redis or Valkey what a Baton node tracks by itself. */
final class PeerProbe {
  private static final Duration WATCH_TIME = Duration.ofMillis(500);
  private static final int MAX_WATCHED_COMMANDS = 10_000;
  private static final String SCAN_COUNT = "200";

  /** The scan rests this many times as long as it works. */
  private static final int REST_FACTOR = 4;

  private static final int KEPT = 32;
  private static final Map<String, String> COUNTS_ELEMENTS =
      Map.of("list", "LLEN", "set", "SCARD", "zset", "ZCARD", "hash", "HLEN", "stream", "XLEN");
  private static final Pattern MONITORED = Pattern.compile("[\\d.]+ \\[(\\d+) .*?] (\".*)");

  private final RespClient node;
  private final Endpoint address;
  private final Connector connector;
  private final InfoFields info;
  private final Consumer<String> notes;
  private final Map<KeyRef, Long> reads = new HashMap<>();
  private final Map<KeyRef, Long> writes = new HashMap<>();
  private final Map<Integer, Long> slots = new HashMap<>();
  private final Map<Use, Long> wholeReads = new HashMap<>();
  private final List<BigKey> biggest = new ArrayList<>();
  private long commands;

  private record Use(KeyRef key, String command) {}

  PeerProbe(
      RespClient node,
      Endpoint address,
      Connector connector,
      InfoFields info,
      Consumer<String> notes) {
    this.connector = connector;
    this.node = node;
    this.address = address;
    this.info = info;
    this.notes = notes;
  }

  KeyFacts run(Duration scanTime) throws IOException, InterruptedException {
    if (scanTime.isZero()) {
      notes.accept(address + " is no Baton node, so its keys were not examined.");
      return KeyFacts.NONE;
    }
    double seconds = watch();
    for (Map<?, Long> counts : List.of(reads, writes, slots)) {
      counts.replaceAll((_, count) -> Math.round(count / seconds));
    }
    if (info.isPrimary()) {
      scan(System.nanoTime() + scanTime.toNanos());
    }
    return new KeyFacts(
        Math.round(commands / seconds), reads, writes, slots, biggest, largeReads());
  }

  /** Listens to MONITOR for a moment, and gives its length. Pings keep a quiet node talking. */
  private double watch() throws IOException, InterruptedException {
    try (RespClient monitor = RespClient.connect(address, NodeExam.TIMEOUT, connector)) {
      if (monitor.call("MONITOR") instanceof Reply.Failure) {
        notes.accept(address + " refuses MONITOR, so its requests were not examined.");
        return 1;
      }
      long start = System.nanoTime();
      String mark = UUID.randomUUID().toString();
      while (commands < MAX_WATCHED_COMMANDS && System.nanoTime() - start < WATCH_TIME.toNanos()) {
        Thread.sleep(WATCH_TIME.dividedBy(50));
        node.require("PING", mark);
        for (String line = monitor.receive().asText();
            !line.contains(mark);
            line = monitor.receive().asText()) {
          count(line);
        }
      }
      return (System.nanoTime() - start) / 1e9;
    }
  }

  private void count(String line) {
    Matcher parts = MONITORED.matcher(line);
    if (!parts.matches()) {
      return;
    }
    byte[] words = parts.group(2).getBytes(ISO_8859_1);
    Request request = new Request().set(Words.split(words, 0, words.length));
    CommandSpec spec = CommandTable.SPECS.find(request);
    KeyPositions positions = new KeyPositions();
    // The writes that a replica shows are its primary's, and count there.
    if (spec != null
        && spec.usesData()
        && spec.accepts(request.count())
        && (info.isPrimary() || spec.has(CommandFlag.READONLY))) {
      spec.findKeys(request, positions);
      for (int i = 0; i < positions.count(); i++) {
        var name = new Reply.Bulk(request.bytes(positions.get(i)));
        count(new KeyRef(Integer.parseInt(parts.group(1)), name), spec, request, i == 0);
      }
    }
  }

  private void count(KeyRef key, CommandSpec spec, Request request, boolean isFirst) {
    boolean reading = spec.has(CommandFlag.READONLY);
    (reading ? reads : writes).merge(key, 1L, Long::sum);
    if (isFirst) {
      commands++;
      slots.merge(key.slotIn(DatabaseLayout.NONE_WHOLE), 1L, Long::sum);
      if (WholeReads.readsAll(spec.name(), request)) {
        wholeReads.merge(new Use(key, spec.name()), 1L, Long::sum);
      }
    }
  }

  private List<LargeRead> largeReads() throws IOException {
    List<LargeRead> found = new ArrayList<>();
    for (Map.Entry<Use, Long> use : wholeReads.entrySet()) {
      KeyRef key = use.getKey().key;
      node.call("SELECT", "" + key.database());
      node.send(withKey(key, "MEMORY", "USAGE"));
      if (node.receive() instanceof Reply.Int(long bytes)) {
        found.add(new LargeRead(key, use.getKey().command, bytes, use.getValue()));
      }
    }
    return found;
  }

  private void scan(long deadlineNanos) throws IOException, InterruptedException {
    long scanned = 0;
    for (int database : info.databases()) {
      node.call("SELECT", "" + database);
      String cursor = "0";
      do {
        long start = System.nanoTime();
        if (start > deadlineNanos) {
          notes.accept(
              "The scan of %s ended after %,d keys; raise --scan-time."
                  .formatted(address, scanned));
          return;
        }
        List<Reply> page = node.require("SCAN", cursor, "COUNT", SCAN_COUNT).asList();
        cursor = page.getFirst().asText();
        weigh(
            page.getLast().asList().stream()
                .map(k -> new KeyRef(database, (Reply.Bulk) k))
                .toList());
        scanned += page.getLast().asList().size();
        Thread.sleep(Duration.ofNanos(REST_FACTOR * (System.nanoTime() - start)));
      } while (!cursor.equals("0"));
    }
  }

  private void weigh(List<KeyRef> keys) throws IOException {
    for (KeyRef key : keys) {
      node.send(withKey(key, "MEMORY", "USAGE"));
    }
    // An element takes a byte or more.
    Map<KeyRef, Long> big = new LinkedHashMap<>();
    for (KeyRef key : keys) {
      if (node.receive() instanceof Reply.Int(long bytes) && bytes >= DataSkew.BIG_KEY_ELEMENTS) {
        big.put(key, bytes);
      }
    }
    for (Map.Entry<KeyRef, Long> key : big.entrySet()) {
      biggest.removeIf(known -> known.key().equals(key.getKey()));
      node.send(withKey(key.getKey(), "TYPE"));
      String type = node.receive() instanceof Reply.Status(String name) ? name : "key";
      var found = new BigKey(key.getKey(), type, key.getValue(), elements(key.getKey(), type));
      if (found.isTooBig()) {
        biggest.add(found);
      }
    }
    biggest.sort(Comparator.comparingLong(BigKey::bytes).reversed());
    biggest.subList(Math.min(KEPT, biggest.size()), biggest.size()).clear();
  }

  private long elements(KeyRef key, String type) throws IOException {
    String command = COUNTS_ELEMENTS.get(type);
    if (command == null) {
      return 0;
    }
    node.send(withKey(key, command));
    return node.receive() instanceof Reply.Int(long count) ? count : 0;
  }

  private static List<byte[]> withKey(KeyRef key, String... command) {
    return Stream.concat(
            Stream.of(command).map(word -> word.getBytes(ISO_8859_1)),
            Stream.of(key.name().bytes()))
        .toList();
  }
}
