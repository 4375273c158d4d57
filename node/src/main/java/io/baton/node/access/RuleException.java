package io.baton.node.access;

/** A rule or a user cannot be accepted. The words are Valkey's, since tools match on them. */
public final class RuleException extends RuntimeException {
  static final String SYNTAX = "Syntax error";

  RuleException(String message) {
    super(message);
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new RuleException(message);
    }
  }
}
