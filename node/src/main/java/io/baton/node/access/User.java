package io.baton.node.access;

import static io.baton.node.access.RuleException.require;

import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.resp.Request;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A name, its passwords and its rights. Once it is made, a user does not change. */
public final class User {
  public static final String DEFAULT_NAME = "default";

  private final String name;
  private final Set<String> passwordHashes = new LinkedHashSet<>();

  /** The first is the user's own rules, and the others were given in parentheses. */
  private final List<Selector> selectors = new ArrayList<>();

  private boolean enabled;
  private boolean needsNoPassword;

  /** Only remembered: Baton checks every payload. */
  private boolean skipsSanitizing;

  private boolean unrestricted;

  /** A user that is off, and may do nothing. */
  User(String name, boolean allChannels) {
    require(isOneWord(name), "Usernames can't contain spaces or null characters");
    this.name = name;
    selectors.add(new Selector(allChannels));
  }

  static boolean isOneWord(String text) {
    return !text.matches("(?s).*[\\s\\x00].*");
  }

  /**
   * This user after some rules.
   *
   * @param allChannels whether a new or reset selector has every channel
   * @throws RuleException naming the rule at fault
   */
  User with(List<String> rules, boolean allChannels) {
    var next = new User(name, allChannels);
    next.passwordHashes.addAll(passwordHashes);
    next.selectors.set(0, selectors.getFirst().copy());
    next.selectors.addAll(selectors.subList(1, selectors.size()));
    next.enabled = enabled;
    next.needsNoPassword = needsNoPassword;
    next.skipsSanitizing = skipsSanitizing;
    for (String rule : joinParentheses(rules)) {
      try {
        next.apply(rule, allChannels);
      } catch (RuleException e) {
        String shown = ByteText.readable(withoutSecret(rule));
        throw new RuleException("Error in ACL SETUSER modifier '" + shown + "': " + e.getMessage());
      }
    }
    next.unrestricted = next.selectors.getFirst().allowsEverything();
    return next;
  }

  public String name() {
    return name;
  }

  /** Whether a connection is this user without logging in, if this is the default one. */
  public boolean isOpen() {
    return enabled && needsNoPassword;
  }

  public boolean isEnabled() {
    return enabled;
  }

  public boolean needsNoPassword() {
    return needsNoPassword;
  }

  public boolean accepts(byte[] password) {
    byte[] presented = ByteText.bytes(hash(password));
    boolean known = needsNoPassword;
    for (String hash : passwordHashes) {
      known |= MessageDigest.isEqual(presented, ByteText.bytes(hash));
    }
    return enabled && known;
  }

  /** Null if the request, which is well formed, is allowed in this database. */
  public @Nullable Denial check(CommandSpec spec, Request request, int database) {
    return unrestricted || spec.has(CommandFlag.NO_AUTH)
        ? null
        : askSelectors(spec, request, database);
  }

  /** Whatever the keys, which a request with too few arguments does not have. */
  public boolean hasCommand(CommandSpec spec, Request request) {
    return selectors.stream().anyMatch(selector -> selector.hasCommand(spec, request));
  }

  /** Whatever the arguments. */
  public boolean hasCommand(CommandSpec spec) {
    return selectors.stream().anyMatch(selector -> selector.hasCommand(spec));
  }

  /** Whether it can log in, and then has the command. */
  boolean mayRun(CommandSpec spec) {
    return enabled && hasCommand(spec);
  }

  /** For a command that finds further keys as it runs. */
  public boolean mayReadEveryKeyWith(CommandSpec spec, Request request, int database) {
    return selectors.stream()
        .anyMatch(each -> each.mayReadEveryKey() && each.check(spec, request, database) == null);
  }

  /** With whichever command. */
  public boolean mayReadEveryKey() {
    return unrestricted || selectors.stream().anyMatch(Selector::mayReadEveryKey);
  }

  /** With whichever command. */
  public boolean mayReadKey(byte[] key) {
    return selectors.stream().anyMatch(selector -> selector.mayReadKey(key));
  }

  public boolean mayUseChannel(byte[] channel, boolean isPattern) {
    return selectors.stream().anyMatch(selector -> selector.mayUseChannel(channel, isPattern));
  }

  public List<String> flags() {
    List<String> flags = new ArrayList<>(List.of(enabled ? "on" : "off"));
    if (needsNoPassword) {
      flags.add("nopass");
    }
    flags.add(skipsSanitizing ? "skip-sanitize-payload" : "sanitize-payload");
    return flags;
  }

  public List<String> passwordHashes() {
    return List.copyOf(passwordHashes);
  }

  public List<Selector> selectors() {
    return List.copyOf(selectors);
  }

  /** The user as a line of the ACL file. */
  public String line() {
    var line = new StringJoiner(" ").add("user").add(name);
    flags().forEach(line::add);
    passwordHashes.forEach(hash -> line.add("#" + hash));
    line.add(selectors.getFirst().toString());
    selectors.stream().skip(1).forEach(selector -> line.add("(" + selector + ")"));
    return line.toString();
  }

  private @Nullable Denial askSelectors(CommandSpec spec, Request request, int database) {
    Denial closest = null;
    for (Selector selector : selectors) {
      Denial denial = selector.check(spec, request, database);
      if (denial == null) {
        return null;
      }
      if (closest == null || denial.isCloserThan(closest)) {
        closest = denial;
      }
    }
    return closest;
  }

  private void apply(String rule, boolean allChannels) {
    switch (rule.toLowerCase(Locale.ROOT)) {
      case "" -> {}
      case "on" -> enabled = true;
      case "off" -> enabled = false;
      case "sanitize-payload" -> skipsSanitizing = false;
      case "skip-sanitize-payload" -> skipsSanitizing = true;
      case "nopass" -> forgetPasswords(true);
      case "resetpass" -> forgetPasswords(false);
      case "clearselectors" -> selectors.subList(1, selectors.size()).clear();
      case "reset" -> {
        forgetPasswords(false);
        enabled = false;
        skipsSanitizing = false;
        selectors.clear();
        selectors.add(new Selector(allChannels));
      }
      default -> applyWithArgument(rule, allChannels);
    }
  }

  private void applyWithArgument(String rule, boolean allChannels) {
    switch (rule.charAt(0)) {
      case '>', '#' -> {
        passwordHashes.add(hashIn(rule));
        needsNoPassword = false;
      }
      case '<', '!' ->
          require(
              passwordHashes.remove(hashIn(rule)),
              "The password you are trying to remove from the user does not exist");
      case '(' -> {
        var selector = new Selector(allChannels);
        Stream.of(rule.substring(1, rule.length() - 1).split(" ", -1))
            .filter(word -> !word.isEmpty())
            .forEach(selector::apply);
        selectors.add(selector);
      }
      default -> selectors.getFirst().apply(rule);
    }
  }

  private void forgetPasswords(boolean needsNone) {
    passwordHashes.clear();
    needsNoPassword = needsNone;
  }

  /** A selector may come as several words. */
  private static List<String> joinParentheses(List<String> words) {
    List<String> rules = new ArrayList<>();
    for (int at = 0; at < words.size(); at++) {
      int first = at;
      while (words.get(first).startsWith("(") && !words.get(at).endsWith(")")) {
        require(
            ++at < words.size(),
            "Unmatched parenthesis in acl selector starting at '"
                + ByteText.readable(words.get(first))
                + "'.");
      }
      rules.add(String.join(" ", words.subList(first, at + 1)));
    }
    return rules;
  }

  private static String withoutSecret(String rule) {
    return rule.replaceAll("(?<=^|[ (])([<>#!])[^ ]+", "$1...");
  }

  private static String hashIn(String rule) {
    String rest = rule.substring(1);
    if (rule.startsWith(">") || rule.startsWith("<")) {
      return hash(ByteText.bytes(rest));
    }
    require(
        rest.matches("[0-9a-f]{64}"),
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal"
            + " characters");
    return rest;
  }

  static String hash(byte[] password) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(password));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
