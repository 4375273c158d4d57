package io.baton.protocol.peer;

import io.baton.protocol.resp.RespWriter;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a client may declare with CLIENT CAPA. Every server answers OK to what it does not know, so
 * a node lists those of Baton's own that it has granted after the OK.
 */
public enum Capability {
  /** It follows REDIRECT. */
  REDIRECT("redirect"),
  /** It knows the {@link DatabaseLayout}, and so may select a whole database. */
  DATABASES("baton-databases"),
  /** It wants a script's own errors {@linkplain io.baton.protocol.ScriptErrors marked}. */
  SCRIPT_ERRORS("baton-script-errors"),
  /**
   * It serves other clients. Its shard channels outlast a move, a cluster's replica tells it of no
   * keyspace event, and at the hard limit on its output it is paused and not closed.
   */
  RELAY("baton-relay"),
  /**
   * It is a former primary. The REDIRECT of a blocked XREAD ends with the IDs that it waited from.
   */
  RESUME("baton-resume");

  private final String word;

  Capability(String word) {
    this.word = word;
  }

  public static byte[] request(Capability... declared) {
    return RespWriter.encode(
        Stream.concat(Stream.of("CLIENT", "CAPA"), Stream.of(declared).map(Capability::word))
            .toArray(String[]::new));
  }

  /** Those among some words, in any letter case. */
  public static Set<Capability> among(List<String> words) {
    Set<Capability> found = EnumSet.allOf(Capability.class);
    found.removeIf(capability -> words.stream().noneMatch(capability.word::equalsIgnoreCase));
    return found;
  }

  public String word() {
    return word;
  }
}
