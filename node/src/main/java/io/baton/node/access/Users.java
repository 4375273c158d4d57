package io.baton.node.access;

import static io.baton.node.access.RuleException.require;
import static io.baton.node.config.SecurityDirectives.ACLFILE;
import static io.baton.node.config.SecurityDirectives.ACL_PUBSUB_DEFAULT;
import static io.baton.node.config.SecurityDirectives.REQUIREPASS;
import static java.util.Objects.requireNonNull;

import io.baton.node.config.Directives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.node.config.UserLine;
import io.baton.runtime.Disk;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node's users. */
public final class Users {
  private static final int MAX_USERS = 100_000;
  private static final String TOO_MANY = "a node has at most " + MAX_USERS + " users";
  private static final int MAX_FILE_BYTES = 64 << 20;

  private final Disk disk;
  private final Settings settings;
  private final List<Runnable> observers = new ArrayList<>();
  private final List<Runnable> rightsObservers = new ArrayList<>();
  private Map<String, User> byName = new TreeMap<>();

  /** Whether rules have shaped the default user, and not requirepass alone. */
  private boolean defaultHasRules;

  public Users(Settings settings, Disk disk) {
    this.disk = disk;
    this.settings = settings;
    byName.put(User.DEFAULT_NAME, standardUser());
    settings.onChange(REQUIREPASS, () -> put(defaultUser().with(passwordRules(), false)));
  }

  /**
   * Takes the users that the configuration or the ACL file has.
   *
   * @throws RuleException naming the user or line at fault
   */
  public void loadAtStart() throws IOException {
    Path file = file();
    if (file != null) {
      load(read(file, disk));
      return;
    }
    Map<String, User> declared = new HashMap<>();
    Map<String, String> sources = new HashMap<>();
    for (UserLine line : settings.users()) {
      List<String> words = line.words().stream().map(ByteText::of).toList();
      // Only within one file is a second declaration a mistake.
      if (!line.source().equals(sources.put(words.getFirst(), line.source()))) {
        declared.remove(words.getFirst());
      }
      try {
        declare(words, declared);
      } catch (RuleException e) {
        throw new RuleException("user " + line.words().getFirst() + ": " + e.getMessage());
      }
    }
    replaceAll(declared);
  }

  /**
   * Tries the words of a {@code user} line, which follow that word.
   *
   * @throws RuleException if a rule is wrong
   */
  public static void check(List<String> words) {
    List<String> rules = words.stream().skip(1).map(ByteText::of).toList();
    var _ = new User(ByteText.of(words.getFirst()), false).with(rules, false);
  }

  /** The ACL file, if there is one. */
  public @Nullable Path file() {
    String name = settings.get(ACLFILE);
    return name.isEmpty() ? null : settings.get(Directives.DIR).resolve(name);
  }

  public static String read(Path file, Disk disk) throws IOException {
    try (InputStream in = disk.open(file).orElseThrow(() -> new IOException("no file " + file))) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new IOException(file + " is over 64 MB");
      }
      return ByteText.of(bytes);
    }
  }

  /**
   * Replaces all users with those of an ACL file, or none.
   *
   * @throws RuleException naming the line at fault
   */
  public void load(String content) {
    Map<String, User> declared = new HashMap<>();
    int number = 0;
    for (String line : content.replaceFirst("^\357\273\277", "").lines().toList()) {
      number++;
      List<String> words = List.of(line.trim().split("[ \\t]+", -1));
      if (words.getFirst().isEmpty() || words.getFirst().startsWith("#")) {
        continue;
      }
      try {
        require(
            words.size() > 1 && words.getFirst().equalsIgnoreCase("user"),
            "a line should start with user keyword followed by the username");
        declare(words.subList(1, words.size()), declared);
      } catch (RuleException e) {
        throw new RuleException(file() + ":" + number + ": " + e.getMessage());
      }
    }
    replaceAll(declared);
  }

  public User defaultUser() {
    return requireNonNull(byName.get(User.DEFAULT_NAME));
  }

  /** Whether protected mode shuts out a caller: it is remote, and would need no password. */
  public boolean isProtectedFrom(Endpoint caller) {
    return settings.get(Directives.PROTECTED_MODE)
        && defaultUser().needsNoPassword()
        && !isLocal(caller);
  }

  public static boolean isLocal(Endpoint caller) {
    return caller.isUnixSocket() || InetAddress.ofLiteral(caller.host()).isLoopbackAddress();
  }

  /** Runs an action whenever a user is added, changed or deleted. */
  void onChange(Runnable action) {
    observers.add(action);
  }

  /** Runs an action whenever a user that may have connections is changed or deleted. */
  public void onRightsChange(Runnable action) {
    rightsObservers.add(action);
  }

  public @Nullable User named(String name) {
    return byName.get(name);
  }

  /** In the order of their names. */
  public List<User> all() {
    return List.copyOf(byName.values());
  }

  /**
   * The lines that CONFIG REWRITE is to write. Included files stay as they are, so a user of theirs
   * needs a line only if it has changed. If it was deleted, it is overridden by one that is off.
   */
  public List<String> configurationLines() {
    if (file() != null) {
      return List.of();
    }
    Map<String, User> included = new HashMap<>();
    for (UserLine line : settings.users()) {
      if (line.included()) {
        List<String> words = line.words().stream().map(ByteText::of).toList();
        included.put(words.getFirst(), declaredBy(words));
      }
    }
    Map<String, User> wanted = new TreeMap<>(byName);
    if (!defaultHasRules) {
      wanted.remove(User.DEFAULT_NAME);
    }
    included.forEach(
        (name, asIncluded) -> {
          User now = wanted.computeIfAbsent(name, _ -> new User(name, false));
          if (now.line().equals(asIncluded.line())) {
            wanted.remove(name);
          }
        });
    return wanted.values().stream().map(User::line).toList();
  }

  /** Applies all of the rules or, by throwing a {@link RuleException}, none. */
  public void set(String name, List<String> rules) {
    User old = byName.get(name);
    require(old != null || byName.size() < MAX_USERS, TOO_MANY);
    put((old == null ? new User(name, allChannels()) : old).with(rules, allChannels()));
    defaultHasRules |= name.equals(User.DEFAULT_NAME);
  }

  /** Returns how many of them there were. */
  public int delete(List<String> names) {
    require(!names.contains(User.DEFAULT_NAME), "The 'default' user cannot be removed");
    int before = byName.size();
    names.forEach(byName::remove);
    observers.forEach(Runnable::run);
    rightsObservers.forEach(Runnable::run);
    return before - byName.size();
  }

  private void put(User user) {
    if (byName.put(user.name(), user) != null) {
      rightsObservers.forEach(Runnable::run);
    }
    observers.forEach(Runnable::run);
  }

  private void declare(List<String> words, Map<String, User> declared) {
    String name = words.getFirst();
    require(!declared.containsKey(name), "Duplicate user '" + ByteText.readable(name) + "' found");
    require(declared.size() < MAX_USERS, TOO_MANY);
    declared.put(name, declaredBy(words));
  }

  private User declaredBy(List<String> words) {
    List<String> rules = words.subList(1, words.size());
    return new User(words.getFirst(), allChannels()).with(rules, allChannels());
  }

  private void replaceAll(Map<String, User> declared) {
    defaultHasRules = declared.containsKey(User.DEFAULT_NAME);
    byName = new TreeMap<>(declared);
    byName.putIfAbsent(User.DEFAULT_NAME, standardUser());
    observers.forEach(Runnable::run);
    rightsObservers.forEach(Runnable::run);
  }

  private User standardUser() {
    return new User(User.DEFAULT_NAME, true)
        .with(List.of("on", "allkeys", "allcommands"), true)
        .with(passwordRules(), true);
  }

  private List<String> passwordRules() {
    String password = settings.get(REQUIREPASS);
    return List.of("resetpass", password.isEmpty() ? "nopass" : ">" + ByteText.of(password));
  }

  private boolean allChannels() {
    return settings.get(ACL_PUBSUB_DEFAULT) == SecurityDirectives.Channels.ALLCHANNELS;
  }
}
