package io.baton.node.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Words;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;

/** Splits a line of a configuration into its words. */
public final class ConfigLine {
  private ConfigLine() {}

  /**
   * Resolves quotes and escapes.
   *
   * @throws ConfigException if a quote is not closed, or a word is not UTF-8
   */
  public static List<String> split(byte[] line) {
    try {
      var words = new ArrayList<String>();
      for (byte[] word : Words.split(line, 0, line.length)) {
        words.add(UTF_8.newDecoder().decode(ByteBuffer.wrap(word)).toString());
      }
      return words;
    } catch (IllegalArgumentException e) {
      throw new ConfigException("unbalanced quotes");
    } catch (CharacterCodingException e) {
      throw new ConfigException("not valid UTF-8");
    }
  }
}
