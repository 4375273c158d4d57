package io.baton.net;

import io.netty.handler.ssl.CipherSuiteConverter;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Chooses among the JDK's ciphers for TLS 1.2 by a list in OpenSSL's syntax, such as {@code
 * HIGH:!aNULL:!SHA1}.
 */
final class CipherList {
  /**
   * OpenSSL's words for kinds of cipher, and a part of the standard name of each that is of the
   * kind.
   */
  private static final Map<String, Pattern> KINDS =
      kinds(
          "ALL DEFAULT HIGH",
          "_",
          "ECDHE EECDH ECDH kECDHE kEECDH",
          "_ECDHE_",
          "DHE EDH DH kDHE kEDH",
          "_DHE_",
          "RSA kRSA",
          "TLS_RSA_",
          "aRSA",
          "_RSA_",
          "ECDSA aECDSA",
          "_ECDSA_",
          "DSS aDSS",
          "_DSS_",
          "AES",
          "_AES_",
          "AES128",
          "_AES_128_",
          "AES256",
          "_AES_256_",
          "AESGCM",
          "_GCM_",
          "CHACHA20",
          "_CHACHA20_",
          "CBC",
          "_CBC_",
          "SHA SHA1",
          "_SHA$",
          "SHA256",
          "_CBC_SHA256",
          "SHA384",
          "_CBC_SHA384",
          // The JDK offers none of these.
          "MEDIUM LOW EXP EXPORT NULL aNULL eNULL ADH AECDH MD5 RC2 RC4 DES 3DES IDEA SEED CAMELLIA"
              + " ARIA AESCCM PSK SRP SSLv2",
          "^$");

  private CipherList() {}

  /**
   * The standard names of the chosen ones, in order. A word adds ciphers; after {@code -} it takes
   * them out, after {@code !} for good, and after {@code +} it moves them to the end.
   */
  static List<String> choose(List<String> words, List<String> offered) throws IOException {
    Set<String> chosen = new LinkedHashSet<>();
    Set<String> banned = new HashSet<>();
    for (String word : words) {
      List<String> named = matching(word.replaceFirst("^[-+!]", ""), offered);
      switch (word.charAt(0)) {
        case '!' -> banned.addAll(named);
        case '-' -> named.forEach(chosen::remove);
        case '+' -> chosen.addAll(named.stream().filter(chosen::remove).toList());
        default -> chosen.addAll(named);
      }
    }
    chosen.removeAll(banned);
    if (chosen.isEmpty()) {
      throw new IOException(
          "'" + String.join(":", words) + "' leaves none of " + String.join(", ", offered));
    }
    return List.copyOf(chosen);
  }

  /**
   * Kinds that are joined by a plus must all apply. A word that is not understood could ban
   * something, so it is refused.
   */
  private static List<String> matching(String word, List<String> offered) throws IOException {
    List<String> matches = offered;
    for (String part : word.split("\\+", -1)) {
      Pattern kind = KINDS.get(part);
      String name = Objects.requireNonNullElse(CipherSuiteConverter.toJava(part, "TLS"), part);
      if (kind == null && !name.toUpperCase(Locale.ROOT).contains("_WITH_")) {
        throw new IOException(
            "'" + part + "' is neither a cipher nor a kind of cipher that Baton knows");
      }
      matches =
          matches.stream()
              .filter(kind == null ? name::equalsIgnoreCase : kind.asPredicate())
              .toList();
    }
    return matches;
  }

  private static Map<String, Pattern> kinds(String... wordsAndPatterns) {
    Map<String, Pattern> kinds = new HashMap<>();
    for (int i = 0; i < wordsAndPatterns.length; i += 2) {
      for (String word : wordsAndPatterns[i].split(" ", -1)) {
        kinds.put(word, Pattern.compile(wordsAndPatterns[i + 1]));
      }
    }
    return Map.copyOf(kinds);
  }
}
