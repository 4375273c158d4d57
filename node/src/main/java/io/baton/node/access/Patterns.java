package io.baton.node.access;

import static io.baton.node.access.RuleException.require;

import io.baton.protocol.Glob;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** The keys or the channels that a selector may use. */
final class Patterns {
  static final int READ = 1;
  static final int WRITE = 2;
  static final int BOTH = READ | WRITE;

  private record Grant(Glob glob, int rights) {}

  /** "keys" or "channels". */
  private final String kind;

  private final Map<String, Grant> grants = new LinkedHashMap<>();
  private boolean all;

  Patterns(String kind) {
    this.kind = kind;
  }

  Patterns copy() {
    var copy = new Patterns(kind);
    copy.grants.putAll(grants);
    copy.all = all;
    return copy;
  }

  boolean allowsAll() {
    return all;
  }

  void reset(boolean toAll) {
    grants.clear();
    all = toAll;
  }

  void add(String pattern, int rights) {
    require(
        !all,
        "Adding a pattern after the * pattern (or the 'all%s' flag) is not valid and does not have any effect. Try 'reset%s' to start with an empty list of %s"
            .formatted(kind, kind, kind.equals("keys") ? "patterns" : kind));
    require(User.isOneWord(pattern), RuleException.SYNTAX);
    Grant old = grants.get(pattern);
    int merged = old == null ? rights : rights | old.rights;
    if (pattern.equals("*") && merged == BOTH) {
      reset(true);
    } else {
      grants.put(pattern, new Grant(new Glob(ByteText.bytes(pattern)), merged));
    }
  }

  boolean allows(byte[] name, int rights) {
    for (Grant grant : grants.values()) {
      if ((grant.rights & rights) == rights && grant.glob.matches(name)) {
        return true;
      }
    }
    return all;
  }

  /** Whether this very pattern was granted. A narrower one does not count. */
  boolean has(String pattern, int rights) {
    Grant grant = grants.get(pattern);
    return all || (grant != null && (grant.rights & rights) == rights);
  }

  /** The rules, each of which has this sign before its pattern. */
  String describe(char sign) {
    if (all) {
      return sign + "*";
    }
    var rules = new StringJoiner(" ");
    grants.forEach(
        (pattern, grant) -> {
          String rights = grant.rights == BOTH ? "" : grant.rights == READ ? "%R" : "%W";
          rules.add(rights + sign + pattern);
        });
    return rules.toString();
  }
}
