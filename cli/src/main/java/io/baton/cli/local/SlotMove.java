package io.baton.cli.local;

import io.baton.protocol.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One CLUSTER MIGRATESLOTS job, as its source reports it. Redis does not have this command. */
public final class SlotMove {
  private final NodeProcess source;
  private final String name;

  private SlotMove(NodeProcess source, String name) {
    this.source = source;
    this.name = name;
  }

  /** Starts moving the slots from {@code first} to {@code last}, both included. */
  public static SlotMove start(NodeProcess source, NodeProcess target, int first, int last)
      throws IOException {
    Set<String> earlier = new HashSet<>();
    jobs(source).forEach(job -> earlier.add(job.name()));
    source.require(
        "CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "" + first, "" + last, "NODE", target.id());
    for (Status job : jobs(source)) {
      if (job.text("operation").equals("EXPORT") && !earlier.contains(job.name())) {
        return new SlotMove(source, job.name());
      }
    }
    throw new IOException(source + " accepted a move but does not list it");
  }

  /** Every job that a node lists, imports included. */
  public static List<Status> jobs(NodeProcess node) throws IOException {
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
        .orElseThrow(() -> new IOException(source + " no longer lists the move " + name));
  }

  /** Waits until the job has succeeded, failed or been cancelled. */
  public Status awaitEnd(Duration limit) throws IOException, InterruptedException {
    Waiting.until(
        limit,
        () ->
            Optional.of(status())
                .filter(job -> !job.hasEnded())
                .map(job -> "the move from " + source + " is in state " + job.text("state")));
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
      return List.of("success", "failed", "cancelled").contains(text("state"));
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
