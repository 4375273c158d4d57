package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A type of value, and the commands that fill one with numbered elements. */
enum DataType {
  HASH("Hash", "HSET", "HLEN"),
  LIST("List", "RPUSH", "LLEN"),
  SET("Set", "SADD", "SCARD"),
  ZSET("Sorted set", "ZADD", "ZCARD"),
  STREAM("Stream", "XADD", "XLEN"),
  STRING("String", "APPEND", "STRLEN");

  /** The length of each field, value, member and list element. */
  static final int WORD_BYTES = 16;

  private static final int STRING_ELEMENT_BYTES = 2 * WORD_BYTES;

  private final String label;
  private final String addCommand;
  private final String lengthCommand;

  DataType(String label, String addCommand, String lengthCommand) {
    this.label = label;
    this.addCommand = addCommand;
    this.lengthCommand = lengthCommand;
  }

  String label() {
    return label;
  }

  /** As few commands as will add the elements numbered {@code [from, to)}. */
  List<String[]> add(String key, int from, int to) {
    if (this == STREAM) {
      return IntStream.range(from, to)
          .mapToObj(number -> new String[] {addCommand, key, "*", "field", word(number)})
          .toList();
    }
    List<String> words = new ArrayList<>();
    for (int number = from; number < to; number++) {
      if (this == ZSET) {
        words.add(Integer.toString(number));
      }
      words.add(word(number));
      if (this == HASH || this == STRING) {
        words.add(word(~number));
      }
    }
    List<String> command = new ArrayList<>(List.of(addCommand, key));
    command.addAll(this == STRING ? List.of(String.join("", words)) : words);
    return List.<String[]>of(command.toArray(String[]::new));
  }

  long elementsOf(String key, NodeProcess owner) throws IOException {
    long length = owner.require(lengthCommand, key).asLong();
    return this == STRING ? length / STRING_ELEMENT_BYTES : length;
  }

  /** Letters that differ for every number, and that no server can compress or store as a number. */
  private static String word(int number) {
    long bits = new SplittableRandom(number).nextLong();
    char[] letters = new char[WORD_BYTES];
    for (int i = 0; i < WORD_BYTES; i++) {
      letters[i] = (char) ('a' + ((bits >>> (4 * i)) & 0xf));
    }
    return new String(letters);
  }
}
