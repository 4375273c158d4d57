package io.baton.protocol.command;

import static java.util.Objects.requireNonNullElse;

import io.baton.protocol.resp.Request;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The declaration of a command, or of a subcommand such as {@code config|get}. */
public final class CommandSpec {
  private final String name;
  private final int arity;
  private final String group;
  private final String syntax;
  private final String summary;
  private final EnumSet<CommandFlag> flags;
  private final EnumSet<AclCategory> categories;
  private final KeySpec[] keys;
  private final @Nullable Function<Request, KeySpec> keyFinder;
  private final List<String> tips;
  private final ProxyPolicy proxy;
  private final boolean namesKeys;
  private final boolean usesData;
  private final boolean usesSelectedDatabase;
  private final long flagBits;

  /** The position of the key of a command that always has exactly one, or else 0. */
  private final int onlyKey;

  private CommandSpec(Builder builder, String group, ProxyPolicy keyless) {
    this.name = builder.name;
    this.arity = builder.arity;
    this.group = group;
    this.syntax = builder.syntax;
    this.summary = builder.summary;
    this.flags = builder.flags.clone();
    this.flagBits = flags.stream().mapToLong(CommandSpec::bitOf).sum();
    this.categories = builder.categories.clone();
    this.keys = builder.keys.clone();
    this.keyFinder = builder.keyFinder;
    this.onlyKey =
        keyFinder == null && keys.length == 1 && keys[0].isAlwaysAtFirst(Math.abs(arity))
            ? keys[0].first()
            : 0;
    this.tips = builder.tips;
    this.proxy = requireNonNullElse(builder.proxy, keys.length > 0 ? ProxyPolicy.BY_KEY : keyless);
    this.namesKeys = Stream.of(keys).anyMatch(run -> !run.uses().contains(KeySpec.Use.NOT_KEY));
    this.usesData =
        has(CommandFlag.READONLY)
            || has(CommandFlag.WRITE)
            || (keys.length > 0 && !has(CommandFlag.PUBSUB));
    addImpliedCategories(flags, categories);
    this.usesSelectedDatabase =
        keys.length > 0
            ? !has(CommandFlag.PUBSUB)
            : categories.contains(AclCategory.KEYSPACE)
                && !name.equals("swapdb")
                && !name.equals("flushall")
                && !name.equals("cluster|flushslot");
  }

  /**
   * Begins a declaration.
   *
   * @param name in lower case, with a bar before a subcommand's own name
   * @param arity the number of arguments, names included; if negative, the least number
   */
  static Builder command(String name, int arity, String summary) {
    return new Builder(name, arity, summary);
  }

  /** Completes the declarations of one group. */
  static List<CommandSpec> group(String group, Builder... commands) {
    return group(group, ProxyPolicy.REFUSED_FOR_ONE_NODE, commands);
  }

  /** The same, with the policy of the commands that have no keys and declare none. */
  static List<CommandSpec> group(String group, ProxyPolicy keyless, Builder... commands) {
    return List.of(commands).stream()
        .map(builder -> new CommandSpec(builder, group, keyless))
        .toList();
  }

  public String name() {
    return name;
  }

  public boolean isSubcommand() {
    return name.contains("|");
  }

  /** Empty unless it is a subcommand. */
  String parentName() {
    return name.substring(0, Math.max(0, name.indexOf('|')));
  }

  /** The name and the arguments, as a user types them. */
  public String usage() {
    return (name.toUpperCase(Locale.ROOT).replace('|', ' ') + " " + syntax).strip();
  }

  public int arity() {
    return arity;
  }

  public boolean accepts(int arguments) {
    return arity < 0 ? arguments >= -arity : arguments == arity;
  }

  public String group() {
    return group;
  }

  /** The arguments after the name, as the manual writes them. */
  public String syntax() {
    return syntax;
  }

  public String summary() {
    return summary;
  }

  public boolean has(CommandFlag flag) {
    return (flagBits & bitOf(flag)) != 0;
  }

  /** False too if it has only what is routed like a key: a shard channel, or a cursor. */
  public boolean namesKeys() {
    return namesKeys;
  }

  /** Whether it reads, writes or watches keys, or runs a script that may. */
  public boolean usesData() {
    return usesData;
  }

  /** Whether it reads or writes the client's database, whether or not it names keys. */
  public boolean usesSelectedDatabase() {
    return usesSelectedDatabase;
  }

  public Set<CommandFlag> flags() {
    return Collections.unmodifiableSet(flags);
  }

  public Set<AclCategory> categories() {
    return Collections.unmodifiableSet(categories);
  }

  public List<KeySpec> keys() {
    return List.of(keys);
  }

  /** Hints for cluster clients, such as {@code request_policy:all_shards}. */
  public List<String> tips() {
    return tips;
  }

  public ProxyPolicy proxy() {
    return proxy;
  }

  /** Finds the keys of a request whose number of arguments this command accepts. */
  public void findKeys(Request request, KeyPositions positions) {
    positions.clear();
    if (onlyKey > 0) {
      positions.add(onlyKey);
      return;
    }
    for (KeySpec run : runsIn(request)) {
      int last = run.lastPosition(request);
      for (int position = run.firstPosition(request); position <= last; position += run.step()) {
        positions.add(position);
      }
    }
  }

  /** The runs of keys that apply to a request. */
  public List<KeySpec> keysOf(Request request) {
    return List.of(runsIn(request));
  }

  @SuppressWarnings("EnumOrdinal") // Every request tests several flags.
  private static long bitOf(CommandFlag flag) {
    return 1L << flag.ordinal();
  }

  private KeySpec[] runsIn(Request request) {
    return keyFinder == null ? keys : new KeySpec[] {keyFinder.apply(request)};
  }

  private static void addImpliedCategories(Set<CommandFlag> flags, Set<AclCategory> categories) {
    for (CommandFlag flag : flags) {
      switch (flag) {
        case WRITE -> categories.add(AclCategory.WRITE);
        case READONLY -> {
          // Permission to read is not permission to run scripts.
          if (!categories.contains(AclCategory.SCRIPTING)) {
            categories.add(AclCategory.READ);
          }
        }
        case ADMIN -> Collections.addAll(categories, AclCategory.ADMIN, AclCategory.DANGEROUS);
        case PUBSUB -> categories.add(AclCategory.PUBSUB);
        case BLOCKING -> categories.add(AclCategory.BLOCKING);
        default -> {}
      }
    }
    categories.add(flags.contains(CommandFlag.FAST) ? AclCategory.FAST : AclCategory.SLOW);
  }

  /** A declaration in the making. */
  static final class Builder {
    private final String name;
    private final int arity;
    private final String summary;
    private final EnumSet<CommandFlag> flags = EnumSet.noneOf(CommandFlag.class);
    private final EnumSet<AclCategory> categories = EnumSet.noneOf(AclCategory.class);
    private String syntax = "";
    private KeySpec[] keys = {};
    private @Nullable Function<Request, KeySpec> keyFinder;
    private List<String> tips = List.of();
    private @Nullable ProxyPolicy proxy;

    private Builder(String name, int arity, String summary) {
      this.name = name;
      this.arity = arity;
      this.summary = summary;
    }

    Builder syntax(String syntax) {
      this.syntax = syntax;
      return this;
    }

    Builder flags(CommandFlag... added) {
      Collections.addAll(flags, added);
      return this;
    }

    /** The categories that the flags do not already imply. */
    Builder categories(AclCategory... added) {
      Collections.addAll(categories, added);
      return this;
    }

    Builder keys(KeySpec... keys) {
      this.keys = keys;
      return this;
    }

    /** For a command whose keys the declared runs can only approximate. */
    Builder keysFoundBy(Function<Request, KeySpec> finder) {
      this.keyFinder = finder;
      return this;
    }

    Builder proxy(ProxyPolicy policy) {
      this.proxy = policy;
      return this;
    }

    Builder tips(String... tips) {
      this.tips = List.of(tips);
      return this;
    }
  }
}
