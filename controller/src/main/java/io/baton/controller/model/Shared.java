package io.baton.controller.model;

import java.util.List;
import java.util.stream.Stream;

/** The names of settings and of users that are to be the same on every node. It has no values. */
public record Shared(List<String> settings, List<String> users) {
  public static final Shared NONE = new Shared(List.of(), List.of());

  private static final int MAX_NAMED = 5;

  public boolean isEmpty() {
    return settings.isEmpty() && users.isEmpty();
  }

  public Shared plus(Shared other) {
    return new Shared(union(settings, other.settings), union(users, other.users));
  }

  private static List<String> union(List<String> one, List<String> other) {
    return Stream.concat(one.stream(), other.stream()).distinct().sorted().toList();
  }

  @Override
  public String toString() {
    String ofSettings =
        settings.size() > MAX_NAMED ? settings.size() + " settings" : String.join(", ", settings);
    String ofUsers =
        users.size() > MAX_NAMED
            ? users.size() + " users"
            : (users.size() == 1 ? "the user " : "the users ") + String.join(", ", users);
    return users.isEmpty()
        ? ofSettings
        : settings.isEmpty() ? ofUsers : ofSettings + " and " + ofUsers;
  }
}
