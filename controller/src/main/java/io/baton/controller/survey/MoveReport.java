package io.baton.controller.survey;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.move.MoveDriver;
import io.baton.controller.model.OpenMove;
import io.baton.protocol.resp.Reply;
import io.baton.remote.admin.SlotMove;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An entry of CLUSTER SLOTSTATUS.
 *
 * @param handover present once the source has sent every slot, and until a handover begins
 */
public record MoveReport(
    OpenMove move,
    long totalBytes,
    long copiedBytes,
    long holdMicros,
    @Nullable Handover handover) {

  /** What a {@link MoveDriver} decides by. */
  public record Handover(MoveDriver.Gap gap, MoveDriver.Limits limits) {}

  public static List<MoveReport> listOf(Reply reply) {
    return reply.asList().stream().map(entry -> of(entry.asMap())).toList();
  }

  private static MoveReport of(Map<String, Reply> fields) {
    Function<String, String> text = name -> requireNonNull(fields.get(name)).asText();
    ToLongFunction<String> number = name -> Long.parseLong(text.apply(name));
    return new MoveReport(
        new OpenMove(
            text.apply("name"),
            text.apply("source_node"),
            text.apply("target_node"),
            text.apply("state"),
            text.apply("message")),
        number.applyAsLong("total_bytes"),
        number.applyAsLong("copied_bytes"),
        number.applyAsLong("hold_usec"),
        fields.containsKey("drain_usec")
            ? new Handover(
                new MoveDriver.Gap(
                    number.applyAsLong("drain_usec"),
                    number.applyAsLong("queued") == 1,
                    text.apply("obstacle")),
                new MoveDriver.Limits(
                    number.applyAsLong("max_hold_ms"), number.applyAsLong("node_timeout_ms")))
            : null);
  }

  public boolean isOpen() {
    return !SlotMove.isFinal(move.state());
  }
}
