package io.baton.lua.vm;

/**
 * A line of a chunk.
 *
 * @param chunk a name after {@code @} or {@code =}, or else the chunk's own source
 */
public record Site(String chunk, int line) {
  private static final int QUOTED_SOURCE_LENGTH = 43;
  private static final int NAME_LENGTH = 59;

  /** What error messages start with, such as {@code "user_script:3: "}. */
  public String prefix() {
    return shortName() + ":" + line + ": ";
  }

  private String shortName() {
    if (chunk.startsWith("@") || chunk.startsWith("=")) {
      return chunk.substring(1, Math.min(chunk.length(), 1 + NAME_LENGTH));
    }
    int end = 0;
    while (end < Math.min(chunk.length(), QUOTED_SOURCE_LENGTH)
        && "\r\n".indexOf(chunk.charAt(end)) < 0) {
      end++;
    }
    return "[string \"" + chunk.substring(0, end) + (end < chunk.length() ? "..." : "") + "\"]";
  }
}
