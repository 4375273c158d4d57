package io.baton.transfer;

import static io.baton.transfer.PrimaryConnections.command;

import io.baton.protocol.resp.Reply;
import io.baton.transfer.Differences.State;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Compares a live source with its target, key by key, while the import goes on. */
final class Verifier implements Closeable {
  /**
   * A key counts as different after this many mismatches in a row during which it did not change in
   * the source.
   */
  private static final int STRIKES = 3;

  private static final int MAX_LOOKS = 6;
  private static final long NO_SUCH_KEY = -2;

  private final ShardFollowers running;
  private final PrimaryConnections source;
  private final PrimaryConnections target;
  private final boolean repairs;
  private final Fingerprint fingerprint = new Fingerprint();
  private final Differences differences = new Differences();

  /** Before version 7, Redis tells only how long a key has left. */
  private boolean exactDeadlines;

  private record Suspect(Reply.Bulk key, int strikes, boolean copiedAgain) {}

  /** With {@code repairs}, a key that differs is copied again, once, before it counts. */
  Verifier(ShardFollowers running, Deployment source, Deployment target, boolean repairs) {
    this.repairs = repairs;
    this.running = running;
    this.source = PrimaryConnections.forReading(source);
    this.target = PrimaryConnections.forReading(target);
  }

  /** With {@code merged}, keys that only the target has are no difference. */
  Differences run(boolean merged) throws IOException {
    exactDeadlines =
        source.callAll(command("COMMAND", "INFO", "PEXPIRETIME")).stream()
            .allMatch(info -> info.asList().getFirst() instanceof Reply.Aggregate);
    for (int database : source.databases()) {
      source.scan(database, keys -> compare(database, keys));
    }
    for (int database : merged ? Set.<Integer>of() : target.databases()) {
      target.scan(database, keys -> compare(database, missingFromSource(database, keys)));
    }
    return differences;
  }

  @Override
  public void close() throws IOException {
    try (fingerprint;
        source) {
      target.close();
    }
  }

  private List<byte[]> missingFromSource(int database, List<byte[]> keys) throws IOException {
    List<byte[]> missing = new ArrayList<>();
    for (byte[] key : keys) {
      source.send(
          database,
          key,
          command("EXISTS", key),
          count -> {
            if (count.asLong() == 0) {
              missing.add(key);
            }
          });
    }
    source.drain();
    return missing;
  }

  private void compare(int database, List<byte[]> keys) throws IOException {
    differences.countCompared(keys.size());
    List<Suspect> suspects =
        keys.stream().map(key -> new Suspect(new Reply.Bulk(key), 0, false)).toList();
    for (int look = 0; look < MAX_LOOKS && !suspects.isEmpty(); look++) {
      suspects = look(database, suspects, /* afterCatchingUp= */ look > 0);
    }
    differences.countUnstable(suspects.size());
  }

  /** Returns the keys that need another look. */
  private List<Suspect> look(int database, List<Suspect> suspects, boolean afterCatchingUp)
      throws IOException {
    List<State> before = read(source, database, suspects);
    if (afterCatchingUp) {
      catchUp();
    }
    List<State> copies = read(target, database, suspects);
    List<State> after = afterCatchingUp ? read(source, database, suspects) : before;
    List<Suspect> left = new ArrayList<>();
    for (int i = 0; i < suspects.size(); i++) {
      State copy = copies.get(i);
      if (copy.equals(before.get(i)) || copy.equals(after.get(i))) {
        continue;
      }
      Suspect suspect = suspects.get(i);
      boolean stoodStill = afterCatchingUp && before.get(i).equals(after.get(i));
      int strikes = stoodStill ? suspect.strikes + 1 : 0;
      if (strikes == STRIKES) {
        differences.add(database, suspect.key.bytes(), after.get(i), copy);
      } else if (stoodStill && repairs && !suspect.copiedAgain) {
        copyAgain(database, suspect.key.bytes());
        left.add(new Suspect(suspect.key, 0, true));
      } else {
        left.add(new Suspect(suspect.key, strikes, suspect.copiedAgain));
      }
    }
    return left;
  }

  /** A write that overtakes this copy shows at the next look. */
  private void copyAgain(int database, byte[] key) throws IOException {
    List<Reply> replies = new ArrayList<>();
    source.send(database, key, command("DUMP", key), replies::add);
    source.send(database, key, command(exactDeadlines ? "PEXPIRETIME" : "PTTL", key), replies::add);
    source.drain();
    long time = replies.getLast().asLong();
    if (replies.getFirst() instanceof Reply.Bulk dump && time != NO_SUCH_KEY) {
      long deadline = time < 0 ? 0 : time + (exactDeadlines ? 0 : System.currentTimeMillis());
      target.send(
          database,
          key,
          command("RESTORE", key, deadline, fingerprint.portable(dump), "REPLACE", "ABSTTL"));
    } else {
      target.send(database, key, command("UNLINK", key));
    }
    target.drain();
    differences.countCopiedAgain();
  }

  private List<State> read(PrimaryConnections side, int database, List<Suspect> suspects)
      throws IOException {
    long[] values = new long[suspects.size()];
    long[] deadlines = new long[suspects.size()];
    for (int i = 0; i < values.length; i++) {
      int at = i;
      byte[] key = suspects.get(i).key.bytes();
      side.send(database, key, command("DUMP", key), dump -> values[at] = fingerprint.of(dump));
      side.send(
          database,
          key,
          command(exactDeadlines ? "PEXPIRETIME" : "PTTL", key),
          time -> deadlines[at] = exactDeadlines ? time.asLong() : Math.min(0, time.asLong()));
    }
    side.drain();
    return IntStream.range(0, values.length)
        .mapToObj(i -> new State(values[i], deadlines[i]))
        .toList();
  }

  private void catchUp() throws IOException {
    try {
      running.catchUp();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the comparison was interrupted");
    }
  }
}
