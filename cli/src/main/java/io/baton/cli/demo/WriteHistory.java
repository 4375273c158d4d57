package io.baton.cli.demo;

import io.baton.protocol.resp.Reply;
import java.util.BitSet;
import java.util.Optional;

/**
 * What one client was told about the keys that only it writes. Every write raises a key's version
 * by one: a counter by INCR, a value by a SET that spells the version out. A reply with a lower
 * version than the acknowledged one shows a lost write, and one with a higher version a doubled
 * one.
 */
final class WriteHistory {
  private static final int VALUE_BYTES = 100;
  private static final int COUNTER_EVERY = 10;

  private final String prefix;
  private final long[] versions;

  /** Keys whose last write got an error, and so may or may not have happened. */
  private final BitSet inDoubt = new BitSet();

  private long errors;
  private long lost;
  private long doubled;
  private Optional<String> firstProblem = Optional.empty();

  WriteHistory(int client, int keys) {
    prefix = "demo:" + client + ":";
    versions = new long[keys];
  }

  int size() {
    return versions.length;
  }

  String[] readCommand(int key) {
    return new String[] {"GET", prefix + key};
  }

  String[] writeCommand(int key) {
    return isCounter(key)
        ? new String[] {"INCR", prefix + key}
        : new String[] {"SET", prefix + key, value(key, versions[key] + 1)};
  }

  void recordRead(int key, Reply reply) {
    switch (reply) {
      case Reply.Nil() -> observe(key, 0);
      case Reply.Bulk bulk -> observeContent(key, bulk.toString());
      default -> recordError(key, reply);
    }
  }

  void recordWrite(int key, Reply reply) {
    if (isCounter(key) && reply instanceof Reply.Int(long count)) {
      versions[key]++;
      observe(key, count);
    } else if (!isCounter(key) && reply.equals(new Reply.Status("OK"))) {
      versions[key]++;
      inDoubt.clear(key);
    } else {
      inDoubt.set(key);
      recordError(key, reply);
    }
  }

  private void observeContent(int key, String content) {
    String digits = content.split(" ", 2)[0];
    long version = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : -1;
    if (version >= 0 && content.equals(isCounter(key) ? digits : value(key, version))) {
      observe(key, version);
    } else {
      recordError(key, new Reply.Failure("holds something that was never written"));
    }
  }

  private void observe(int key, long version) {
    long expected = versions[key];
    if (version < expected) {
      lost += expected - version;
      note(key, "is at version " + version + ", though " + expected + " was acknowledged");
    } else if (version > expected && !inDoubt.get(key)) {
      doubled += version - expected;
      note(key, "is at version " + version + " after only " + expected + " writes");
    }
    versions[key] = version;
    inDoubt.clear(key);
  }

  private void recordError(int key, Reply reply) {
    errors++;
    note(key, reply instanceof Reply.Failure(String message) ? message : "got " + reply);
  }

  private void note(int key, String problem) {
    firstProblem = firstProblem.or(() -> Optional.of(prefix + key + ": " + problem));
  }

  private static boolean isCounter(int key) {
    return key % COUNTER_EVERY == 0;
  }

  private String value(int key, long version) {
    String start = version + " " + prefix + key + " ";
    return start + "x".repeat(VALUE_BYTES - start.length());
  }

  Findings findings() {
    return new Findings(errors, lost, doubled, firstProblem);
  }

  /** Everything that went wrong. */
  record Findings(long errors, long lost, long doubled, Optional<String> firstProblem) {
    Findings plus(Findings other) {
      return new Findings(
          errors + other.errors,
          lost + other.lost,
          doubled + other.doubled,
          firstProblem.or(other::firstProblem));
    }
  }
}
