package io.baton.remote.admin;

import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One CLUSTER MIGRATESLOTS job, as its source reports it. Redis does not have this command. */
public final class SlotMove {
  private final NodeHandle source;
  private final String name;

  private SlotMove(NodeHandle source, String name) {
    this.source = source;
    this.name = name;
  }

  /** Starts moving the slots from {@code first} to {@code last}, both included. */
  public static SlotMove start(NodeHandle source, NodeHandle target, int first, int last)
      throws IOException {
    return start(source, target, SlotSet.range(first, last));
  }

  public static SlotMove start(NodeHandle source, NodeHandle target, SlotSet slots)
      throws IOException {
    Set<String> earlier = new HashSet<>();
    jobs(source).forEach(job -> earlier.add(job.name()));
    List<String> command = new ArrayList<>(List.of("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"));
    slots
        .ranges()
        .forEach(range -> Collections.addAll(command, "" + range.first(), "" + range.last()));
    Collections.addAll(command, "NODE", target.require("CLUSTER", "MYID").asText());
    source.require(command.toArray(String[]::new));
    for (Status job : jobs(source)) {
      if (job.text("operation").equals("EXPORT") && !earlier.contains(job.name())) {
        return new SlotMove(source, job.name());
      }
    }
    throw new IOException(source.endpoint() + " accepted a move but does not list it");
  }

  /** Whether a job in this state has ended. */
  public static boolean isFinal(String state) {
    return Set.of("success", "failed", "cancelled").contains(state);
  }

  /** Every job that a node lists, imports included. */
  public static List<Status> jobs(NodeHandle node) throws IOException {
    var jobs = new ArrayList<Status>();
    for (Reply job : node.require("CLUSTER", "GETSLOTMIGRATIONS").asList()) {
      jobs.add(new Status(job.asMap()));
    }
    return jobs;
  }

  public Status status() throws IOException {
    return jobs(source).stream()
        .filter(job -> job.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new IOException(source.endpoint() + " no longer lists the move " + name));
  }

  /** Waits until the job has succeeded, failed or been cancelled. */
  public Status awaitEnd(Duration limit) throws IOException, InterruptedException {
    Waiting.until(
        limit,
        () ->
            Optional.of(status())
                .filter(job -> !job.hasEnded())
                .map(
                    job ->
                        "the move from "
                            + source.endpoint()
                            + " is in state "
                            + job.text("state")));
    return status();
  }

  /** One entry of CLUSTER GETSLOTMIGRATIONS. */
  public record Status(Map<String, Reply> fields) {
    public String name() {
      return text("name");
    }

    public boolean hasSucceeded() {
      return text("state").equals("success");
    }

    public boolean hasEnded() {
      return isFinal(text("state"));
    }

    /** A field such as {@code state} or {@code message}. */
    public String text(String field) {
      Reply value = fields.get(field);
      if (value == null) {
        throw new IllegalArgumentException("this server's jobs have no field " + field);
      }
      return value.asText();
    }

    /** A field such as {@code copied_bytes} or {@code hold_usec}. */
    public long number(String field) {
      return Long.parseLong(text(field));
    }
  }
}
