package io.baton.node.command.server;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.LatencyMonitor;
import io.baton.node.stats.Spikes;
import io.baton.protocol.command.CommandTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** LATENCY: the monitor's spikes, and how long each command runs. */
public record LatencyCommands(LatencyMonitor monitor, CommandTable<Command> commands) {
  public void addTo(Handlers handlers) {
    handlers
        .addContainer("latency")
        .add("latency|latest", this::latest)
        .add("latency|history", this::history)
        .add("latency|graph", this::graph)
        .add(
            "latency|doctor",
            call -> call.reply().verbatim(LatencyReport.diagnosis(monitor, call.now() / 1000)))
        .add("latency|reset", this::reset)
        .add("latency|histogram", this::histograms);
  }

  private void latest(Call call) {
    Replies reply = call.reply();
    reply.array(monitor.spikes().size());
    monitor
        .spikes()
        .forEach(
            (event, spikes) -> {
              Spikes.Sample latest = spikes.samples().getLast();
              reply.array(6);
              reply.bulk(event.label());
              reply.integer(latest.unixSeconds());
              reply.integer(latest.millis());
              reply.integer(spikes.maxMillis());
              reply.integer(spikes.totalMillis());
              reply.integer(spikes.count());
            });
  }

  private void history(Call call) {
    List<Spikes.Sample> samples =
        named(call).flatMap(event -> spikesOf(event).samples().stream()).toList();
    call.reply().array(samples.size());
    for (Spikes.Sample sample : samples) {
      call.reply().array(2);
      call.reply().integer(sample.unixSeconds());
      call.reply().integer(sample.millis());
    }
  }

  private void graph(Call call) {
    LatencyEvent event =
        named(call)
            .findFirst()
            .orElseThrow(
                () ->
                    new CommandException(
                        "ERR No samples available for event '" + call.text(2) + "'"));
    call.reply().verbatim(LatencyReport.graph(event, spikesOf(event), call.now() / 1000));
  }

  private void reset(Call call) {
    List<LatencyEvent> events = named(call).toList();
    events.forEach(monitor::reset);
    call.reply().integer(events.size());
  }

  /** The events with spikes that a call names, or all if it names none. */
  private Stream<LatencyEvent> named(Call call) {
    List<String> names = call.texts(2);
    return monitor.spikes().keySet().stream()
        .filter(event -> names.isEmpty() || names.contains(event.label()));
  }

  private Spikes spikesOf(LatencyEvent event) {
    return requireNonNull(monitor.spikes().get(event));
  }

  private void histograms(Call call) {
    List<String> names = call.texts(2);
    List<Command> shown =
        commands.all().stream()
            .filter(command -> command.stats().latencies() != null)
            .filter(
                command ->
                    names.isEmpty() || names.stream().anyMatch(name -> isOrContains(name, command)))
            .toList();
    call.reply().map(shown.size());
    for (Command command : shown) {
      call.reply().bulk(command.spec().name());
      write(call.reply(), requireNonNull(command.stats().latencies()));
    }
  }

  private static boolean isOrContains(String name, Command command) {
    return (command.spec().name() + "|").regionMatches(true, 0, name + "|", 0, name.length() + 1);
  }

  /**
   * Counts the runs of up to 1, 2, 4 and so on microseconds. A bucket that adds none is left out.
   */
  private static void write(Replies reply, Histogram nanos) {
    Map<Long, Long> buckets = new LinkedHashMap<>();
    for (long micros = 1, counted = 0; counted < nanos.getTotalCount(); micros *= 2) {
      long count = nanos.getCountBetweenValues(0, micros * 1000);
      if (count > counted) {
        buckets.put(micros, count);
      }
      counted = count;
    }
    reply.map(2);
    reply.field("calls", nanos.getTotalCount());
    reply.bulk("histogram_usec");
    reply.map(buckets.size());
    buckets.forEach(
        (micros, count) -> {
          reply.integer(micros);
          reply.integer(count);
        });
  }
}
