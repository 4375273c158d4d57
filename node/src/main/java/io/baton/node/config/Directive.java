package io.baton.node.config;

import java.util.Collections;
import java.util.List;

/** One setting: its names, its default, and how its value is written. See {@link Directives}. */
public final class Directive<T> {
  /** Whether CONFIG SET may change a directive. */
  enum Access {
    MUTABLE,
    IMMUTABLE,
    /**
     * Immutable unless enable-protected-configs allows it, because a client that could change it
     * could overwrite any file.
     */
    PROTECTED
  }

  final int index;
  final Access access;
  final Syntax<T> syntax;
  private final List<String> names;
  private final T defaultValue;

  private Directive(
      int index, List<String> names, Access access, Syntax<T> syntax, T defaultValue) {
    this.index = index;
    this.names = names;
    this.access = access;
    this.syntax = syntax;
    this.defaultValue = defaultValue;
  }

  /** Makes the next directive of a list. Old names follow the current one, after spaces. */
  static <T> Directive<T> addTo(
      List<Directive<?>> all, String names, Access access, Syntax<T> syntax, T defaultValue) {
    var directive =
        new Directive<>(all.size(), List.of(names.split(" ", -1)), access, syntax, defaultValue);
    assert all.stream().allMatch(other -> Collections.disjoint(other.names, directive.names))
        : names + " is defined twice; see InertDirectives";
    all.add(directive);
    return directive;
  }

  /** The current name, in lower case. */
  public String name() {
    return names.getFirst();
  }

  /** The current name, followed by the old ones that still work. */
  public List<String> names() {
    return names;
  }

  public T defaultValue() {
    return defaultValue;
  }

  @Override
  public String toString() {
    return name();
  }
}
