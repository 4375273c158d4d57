package io.baton.verify.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.KeySlot;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Those of a numbered series of keys that lie in one range of slots. */
public final class Keys {
  /** Random letters, since Valkey and Redis would compress a repetitive value in a snapshot. */
  public static final String VALUE =
      new SplittableRandom(0)
          .ints(100, 'a', 'z' + 1)
          .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
          .toString();

  static final int DIGITS = 12;

  private static final int LOAD_BATCH = 1000;

  private final int[] numbers;

  /** Of the keys numbered below {@code total}, those from one slot to another, both included. */
  public Keys(int total, int firstSlot, int lastSlot) {
    numbers =
        IntStream.range(0, total)
            .filter(
                number -> {
                  int slot = KeySlot.of(name(number).getBytes(US_ASCII));
                  return firstSlot <= slot && slot <= lastSlot;
                })
            .toArray();
  }

  /** The form that valkey-benchmark uses. */
  static String name(int number) {
    String digits = Integer.toString(number);
    return "key:" + "0".repeat(DIGITS - digits.length()) + digits;
  }

  public int count() {
    return numbers.length;
  }

  public String get(int index) {
    return name(numbers[index]);
  }

  String pick(RandomGenerator random) {
    return get(random.nextInt(count()));
  }

  /** Sets them all to {@link #VALUE}. */
  public void loadInto(NodeProcess owner) throws IOException {
    try (RespClient client = owner.connect()) {
      for (int start = 0; start < count(); start += LOAD_BATCH) {
        int end = Math.min(count(), start + LOAD_BATCH);
        for (int i = start; i < end; i++) {
          client.send("SET", get(i), VALUE);
        }
        Filler.receive(client, end - start, owner);
      }
    }
  }
}
