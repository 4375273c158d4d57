package io.baton.verify.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Draws random requests from the families' templates, and spoils some of them.
 *
 * <p>In a template, {@code a|b} is either word, {@code a+b} is both, {@code $name} is a
 * placeholder, and a word that ends in {@code ?} is sent one time in three. A template that begins
 * with the word {@code !} is never spoiled.
 */
final class Requests {
  /** None is a number, which as a time to live would make the outcome depend on timing. */
  private static final Family.Placeholder JUNK =
      Family.Placeholder.oneOf("", "junk", "NX", "XX", "GET", "REPLACE", "KEEPTTL", "1x");

  private final List<String> templates;
  private final Map<String, Family.Placeholder> placeholders = Family.merged(Family::placeholders);
  private final RandomGenerator random;

  Requests(long seed) {
    this(seed, Family.ALL.stream().flatMap(family -> family.templates().stream()).toList());
  }

  Requests(long seed, List<String> templates) {
    this.templates = templates;
    random = new SplittableRandom(seed);
  }

  List<String> next() {
    return drawFrom(templates);
  }

  /** Most requests come from one family, so that its values have time to grow. */
  List<String> next(Family favoured) {
    return drawFrom(random.nextInt(3) == 0 ? templates : favoured.templates());
  }

  /** One transaction, which may watch a key that a request before it changes. */
  List<List<String>> nextTransaction() {
    List<List<String>> requests = new ArrayList<>();
    requests.add(draw("WATCH+$key|WATCH+$key+$key|UNWATCH"));
    requests.add(next());
    requests.add(List.of("MULTI"));
    for (int left = random.nextInt(5); left > 0; left--) {
      requests.add(random.nextInt(20) == 0 ? draw("MULTI|UNWATCH|WATCH+$key") : next());
    }
    requests.add(List.of(random.nextInt(10) == 0 ? "DISCARD" : "EXEC"));
    return requests;
  }

  private List<String> drawFrom(List<String> choices) {
    return draw(choices.get(random.nextInt(choices.size())));
  }

  private List<String> draw(String template) {
    List<String> request = new ArrayList<>();
    for (String word : template.split(" ", -1)) {
      if (!word.endsWith("?")) {
        expand(word, request);
      } else if (random.nextInt(3) == 0) {
        expand(word.substring(0, word.length() - 1), request);
      }
    }
    if (request.getFirst().equals("!")) {
      return request.subList(1, request.size());
    }
    int position = 1 + random.nextInt(request.size());
    switch (random.nextInt(25)) {
      case 0 -> request.add(position, JUNK.draw(random));
      case 1 -> request.subList(position, Math.min(position + 1, request.size())).clear();
      case 2 ->
          request.replaceAll(word -> word.matches("[A-Z]+") ? word.toLowerCase(Locale.ROOT) : word);
      default -> {}
    }
    return request;
  }

  static List<byte[]> encode(List<String> request) {
    return request.stream().map(word -> word.getBytes(ISO_8859_1)).toList();
  }

  private void expand(String word, List<String> request) {
    for (String part :
        Family.Placeholder.oneOf(word.split("\\|", -1)).draw(random).split("\\+", -1)) {
      request.add(part.startsWith("$") ? placeholders.get(part.substring(1)).draw(random) : part);
    }
  }
}
