package io.baton.node.sim;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.Reply;
import java.util.Map;
import java.util.Set;

/** One entry of CLUSTER GETSLOTMIGRATIONS. */
public record Job(Map<String, Reply> fields) {
  private static final Set<String> FINAL_STATES = Set.of("success", "failed", "cancelled");

  static Job of(Reply reply) {
    return new Job(reply.asMap());
  }

  public String text(String field) {
    return requireNonNull(fields.get(field), field).asText();
  }

  public long number(String field) {
    return Long.parseLong(text(field));
  }

  public String name() {
    return text("name");
  }

  public String state() {
    return text("state");
  }

  public String message() {
    return text("message");
  }

  public boolean isOpen() {
    return !FINAL_STATES.contains(state());
  }
}
