package io.baton.node.access;

import static io.baton.node.access.RuleException.require;
import static java.util.stream.Collectors.joining;

import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.KeySpec;
import io.baton.protocol.resp.Request;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One set of rights. A command is allowed if any one of its user's selectors allows all of it. */
public final class Selector {
  private static final Pattern KEY_RULE = Pattern.compile("(?is)(?:%([RW]+))?~(.*)");
  private static final String DATABASES_RULE = "db=";

  private final CommandRules commands;
  private final Patterns keys;
  private final Patterns channels;

  /** Null for all of them. */
  private @Nullable Set<Long> databases;

  Selector(boolean allChannels) {
    this(new CommandRules(), new Patterns("keys"), new Patterns("channels"));
    channels.reset(allChannels);
  }

  private Selector(CommandRules commands, Patterns keys, Patterns channels) {
    this.commands = commands;
    this.keys = keys;
    this.channels = channels;
  }

  Selector copy() {
    var copy = new Selector(commands.copy(), keys.copy(), channels.copy());
    copy.databases = databases;
    return copy;
  }

  void apply(String rule) {
    String word = rule.toLowerCase(Locale.ROOT);
    switch (word) {
      case "allkeys", "~*" -> keys.reset(true);
      case "resetkeys" -> keys.reset(false);
      case "allchannels", "&*" -> channels.reset(true);
      case "resetchannels" -> channels.reset(false);
      case "allcommands" -> commands.apply("@all", true);
      case "nocommands" -> commands.apply("@all", false);
      case "alldbs" -> databases = null;
      case "resetdbs" -> databases = Set.of();
      default -> {
        Matcher key = KEY_RULE.matcher(rule);
        if (key.matches()) {
          keys.add(key.group(2), rightsIn(key.group(1)));
        } else if (rule.startsWith("&")) {
          channels.add(rule.substring(1), Patterns.BOTH);
        } else if (word.startsWith(DATABASES_RULE)) {
          databases = databasesIn(word.substring(DATABASES_RULE.length()));
        } else {
          require(word.matches("[+-]\\S*"), RuleException.SYNTAX);
          commands.apply(word.substring(1), word.startsWith("+"));
        }
      }
    }
  }

  boolean allowsEverything() {
    return commands.allowsAll() && keys.allowsAll() && channels.allowsAll() && databases == null;
  }

  /** Null if the request, which is well formed, is allowed in this database. */
  @Nullable Denial check(CommandSpec spec, Request request, int database) {
    Denial denial =
        databases == null ? null : DatabaseUse.check(spec, request, database, databases);
    if (denial != null) {
      return denial;
    }
    if (!commands.allows(spec, request)) {
      return new Denial(Denial.Reason.COMMAND, spec.name());
    }
    if (spec.has(CommandFlag.PUBSUB)) {
      return channels.allowsAll() ? null : checkChannels(spec, request);
    }
    return keys.allowsAll() || !spec.namesKeys() ? null : checkKeys(spec, request);
  }

  boolean hasCommand(CommandSpec spec, Request request) {
    return commands.allows(spec, request);
  }

  boolean hasCommand(CommandSpec spec) {
    return commands.allows(spec);
  }

  boolean mayReadEveryKey() {
    return keys.has("*", Patterns.READ);
  }

  boolean mayReadKey(byte[] key) {
    return keys.allows(key, Patterns.READ);
  }

  boolean mayUseChannel(byte[] name, boolean isPattern) {
    return isPattern
        ? channels.has(ByteText.of(name), Patterns.BOTH)
        : channels.allows(name, Patterns.BOTH);
  }

  /** The rules by their kind, as ACL GETUSER gives them. */
  public Map<String, String> fields() {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("commands", commands.toString());
    fields.put("keys", keys.describe('~'));
    fields.put("channels", channels.describe('&'));
    fields.put("databases", databasesRule());
    return fields;
  }

  /** Rules that make this selector out of a new one. */
  @Override
  public String toString() {
    return Stream.of(
            keys.describe('~'),
            channels.allowsAll() ? "" : "resetchannels",
            channels.describe('&'),
            databasesRule(),
            commands.toString())
        .filter(rules -> !rules.isEmpty())
        .collect(joining(" "));
  }

  private @Nullable Denial checkKeys(CommandSpec spec, Request request) {
    for (KeySpec run : spec.keysOf(request)) {
      Set<KeySpec.Use> uses = run.usesIn(request);
      boolean writes =
          uses.contains(KeySpec.Use.UPDATE)
              || uses.contains(KeySpec.Use.INSERT)
              || uses.contains(KeySpec.Use.DELETE);
      int rights =
          (uses.contains(KeySpec.Use.ACCESS) ? Patterns.READ : 0) | (writes ? Patterns.WRITE : 0);
      int last = run.lastPosition(request);
      for (int at = run.firstPosition(request); at <= last; at += run.step()) {
        if (!keys.allows(request.bytes(at), rights)) {
          return new Denial(Denial.Reason.KEY, ByteText.of(request.bytes(at)), at);
        }
      }
    }
    return null;
  }

  private @Nullable Denial checkChannels(CommandSpec spec, Request request) {
    int last =
        switch (spec.name()) {
          case "publish", "spublish" -> 1;
          case "subscribe", "ssubscribe", "psubscribe" -> request.count() - 1;
          default -> 0;
        };
    for (int at = 1; at <= last; at++) {
      if (!mayUseChannel(request.bytes(at), spec.name().equals("psubscribe"))) {
        return new Denial(Denial.Reason.CHANNEL, ByteText.of(request.bytes(at)), at);
      }
    }
    return null;
  }

  private String databasesRule() {
    if (databases == null) {
      return "alldbs";
    }
    return databases.isEmpty()
        ? "resetdbs"
        : databases.stream().map(String::valueOf).collect(joining(",", DATABASES_RULE, ""));
  }

  private static int rightsIn(@Nullable String letters) {
    String given = letters == null ? "RW" : letters.toUpperCase(Locale.ROOT);
    return (given.contains("R") ? Patterns.READ : 0) | (given.contains("W") ? Patterns.WRITE : 0);
  }

  private static Set<Long> databasesIn(String list) {
    Set<Long> indexes = new TreeSet<>();
    for (String word : list.split(",", -1)) {
      require(word.matches("-?\\d{1,18}"), RuleException.SYNTAX);
      long index = Long.parseLong(word);
      require(index >= 0 && index <= Integer.MAX_VALUE, "The provided database ID is out of range");
      indexes.add(index);
    }
    return indexes;
  }
}
