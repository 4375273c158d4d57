package io.baton.controller.model;

/**
 * A slot move that a node has open, whoever drives it.
 *
 * @param source the ID of a node, as is {@code target}
 * @param message what it is waiting for
 */
public record OpenMove(String name, String source, String target, String state, String message) {
  static final String CONTROLLERS_PREFIX = "controller-";

  public boolean startedByAController() {
    return name.startsWith(CONTROLLERS_PREFIX);
  }
}
