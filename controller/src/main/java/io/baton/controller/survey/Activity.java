package io.baton.controller.survey;

import io.baton.controller.model.Status;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A node's running totals of the commands that read or write data.
 *
 * @param roundTripMicros how long it took to answer the controller just now
 */
public record Activity(String runId, long commands, long commandMicros, long roundTripMicros) {
  private static final Pattern TOTALS = Pattern.compile("calls=(\\d{1,18}),usec=(\\d{1,18})");
  private static final Pattern REQUESTS = Pattern.compile("(?:^|,rejected_)calls=(\\d{1,18})");
  private static final List<String> DATA_FIELDS =
      CommandSpecs.ALL.stream()
          .filter(CommandSpec::usesData)
          .map(spec -> "cmdstat_" + spec.name())
          .toList();

  /** Asks the nodes that have just answered. */
  public static CompletableFuture<List<Activity>> of(ControllerSession session, Status status) {
    return ControllerSession.forEach(
            status.answering(), node -> RetryableException.tolerate(ask(session, node)))
        .thenApply(answers -> answers.stream().flatMap(Optional::stream).toList());
  }

  /** How many data commands clients have sent a node, run or not. Its primary's do not count. */
  public static CompletableFuture<Long> requests(NodeClient nodes, NodeRef node) {
    return nodes
        .info(node.address(), "INFO", "commandstats")
        .thenApply(
            info ->
                DATA_FIELDS.stream()
                    .flatMap(field -> REQUESTS.matcher(info.text(field)).results())
                    .mapToLong(count -> Long.parseLong(count.group(1)))
                    .sum());
  }

  private static CompletableFuture<Activity> ask(ControllerSession session, Status.Node node) {
    long start = session.clock().nanos();
    return session
        .nodes()
        .ask(node.address(), _ -> (session.clock().nanos() - start) / 1000, "PING")
        .thenCompose(
            micros ->
                session
                    .nodes()
                    .info(node.address(), "INFO", "commandstats")
                    .thenApply(info -> sum(node.runId(), info, micros)));
  }

  private static Activity sum(String runId, InfoFields info, long roundTripMicros) {
    long commands = 0;
    long micros = 0;
    for (String field : DATA_FIELDS) {
      Matcher totals = TOTALS.matcher(info.text(field));
      if (totals.lookingAt()) {
        commands += Long.parseLong(totals.group(1));
        micros += Long.parseLong(totals.group(2));
      }
    }
    return new Activity(runId, commands, micros, roundTripMicros);
  }
}
