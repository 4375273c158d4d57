package io.baton.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** A short hash tag of digits and letters for each slot. */
public final class SlotTags {
  private static final byte[] LETTERS =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".getBytes(US_ASCII);
  private static final int MAX_LETTERS = 4;

  /** By slot, the tag's place when all are counted from 1, the shorter first. */
  private static final int[] NUMBERS = search();

  private SlotTags() {}

  public static String of(int slot) {
    byte[] tag = new byte[MAX_LETTERS];
    int start = spell(NUMBERS[slot], tag);
    return new String(tag, start, MAX_LETTERS - start, US_ASCII);
  }

  private static int[] search() {
    int[] numbers = new int[KeySlot.COUNT];
    byte[] tag = new byte[MAX_LETTERS];
    for (int number = 1, found = 0; found < KeySlot.COUNT; number++) {
      int start = spell(number, tag);
      int slot = KeySlot.of(tag, start, MAX_LETTERS - start);
      if (numbers[slot] == 0) {
        numbers[slot] = number;
        found++;
      }
    }
    return numbers;
  }

  /** Writes the tag to the end of an array, and returns where it starts. */
  private static int spell(int number, byte[] tag) {
    int start = tag.length;
    for (int rest = number; rest > 0; rest = (rest - 1) / LETTERS.length) {
      tag[--start] = LETTERS[(rest - 1) % LETTERS.length];
    }
    return start;
  }
}
