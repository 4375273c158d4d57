package io.baton.protocol.peer;

import io.baton.protocol.resp.Reply;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A node's users, as ACL LIST gives them.
 *
 * @param rules by name. They have hashes of passwords, so they are not for showing
 */
public record NodeUsers(SortedMap<String, List<String>> rules) {
  public static NodeUsers of(Reply list) {
    SortedMap<String, List<String>> rules = new TreeMap<>();
    for (Reply line : list.asList()) {
      List<String> words = List.of(line.asText().split(" "));
      rules.put(words.get(1), words.subList(2, words.size()));
    }
    return new NodeUsers(rules);
  }

  /** Whether a rule adds or removes a password, or the hash of one. */
  public static boolean isSecret(String rule) {
    return rule.matches("(?s)[><#!].*");
  }

  /** The users that can log in here, and could not with any of their passwords on another node. */
  public List<String> lockedOutOf(NodeUsers other) {
    return rules.keySet().stream()
        .filter(name -> !logins(name).isEmpty())
        .filter(
            name ->
                !other.logins(name).contains("nopass")
                    && Collections.disjoint(logins(name), other.logins(name)))
        .toList();
  }

  private List<String> logins(String name) {
    List<String> own = rules.getOrDefault(name, List.of());
    return own.contains("on")
        ? own.stream().filter(rule -> isSecret(rule) || rule.equals("nopass")).toList()
        : List.of();
  }

  /** Each user's rules as one text, in which the order of its passwords makes no difference. */
  public Map<String, String> texts() {
    Map<String, String> texts = new TreeMap<>();
    rules.forEach(
        (name, own) ->
            texts.put(
                name,
                Stream.concat(
                        own.stream().filter(rule -> !isSecret(rule)),
                        own.stream().filter(NodeUsers::isSecret).sorted())
                    .collect(Collectors.joining(" "))));
    return texts;
  }

  /** One of the {@link #texts}, for showing. */
  public static String withoutSecrets(String text) {
    return text.replaceAll(" #\\p{XDigit}{64}", " #" + NodeSettings.HIDDEN);
  }
}
