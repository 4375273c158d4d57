package io.baton.protocol.peer;

import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The pushes that a client gets after CLIENT MAINT_NOTIFICATIONS ON. */
public final class Maintenance {
  /** How long a client that is told to move is still served. */
  public static final int GRACE_SECONDS = 10;

  /** Clients drop a number that they have seen from any server, and JavaScript's have 53 bits. */
  private static final long SEQUENCE_BOUND = 1L << 53;

  /** A server speaks only of its own shard. */
  private static final String SHARDS = "[\"1\"]";

  private final RandomGenerator random;

  /** What a client has asked for. */
  public enum Wish {
    NOTHING,
    /** To be told where to go. */
    ADDRESS,
    /** To be told only to connect again. */
    NO_ADDRESS;

    /**
     * Reads a request's arguments.
     *
     * @throws IllegalArgumentException with the error for the client
     */
    public static Wish of(Request request, boolean resp3) {
      if (request.count() == 3 && request.is(2, "OFF")) {
        return NOTHING;
      }
      boolean typed = request.count() == 5 && request.is(3, "moving-endpoint-type");
      if (!request.is(2, "ON")
          || (request.count() > 3
              && !(typed && request.text(4).matches("(?i)(in|ex)ternal-(ip|fqdn)|none")))) {
        throw new IllegalArgumentException("ERR syntax error");
      }
      if (!resp3) {
        throw new IllegalArgumentException(
            "ERR maintenance notifications need RESP3; send HELLO 3");
      }
      return typed && request.is(4, "none") ? NO_ADDRESS : ADDRESS;
    }
  }

  /** Slots that have gone from one node to another. */
  public record Handover(Endpoint source, Endpoint target, SlotSet slots) {}

  public Maintenance(RandomGenerator random) {
    this.random = random;
  }

  /**
   * Empty if the client wants an address and there is no stable one. A node's own will not do,
   * since some clients keep it for good.
   */
  public Optional<Consumer<RespWriter>> moving(Wish wish, Optional<Endpoint> stable) {
    if (wish == Wish.NOTHING || (wish == Wish.ADDRESS && stable.isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        notice("MOVING", 2)
            .andThen(out -> out.integer(GRACE_SECONDS))
            .andThen(
                wish == Wish.ADDRESS
                    ? out -> out.bulk(stable.orElseThrow().toString())
                    : RespWriter::nil));
  }

  public Consumer<RespWriter> failingOver() {
    return notice("FAILING_OVER", 2)
        .andThen(out -> out.integer(GRACE_SECONDS))
        .andThen(out -> out.bulk(SHARDS));
  }

  public Consumer<RespWriter> failedOver() {
    return notice("FAILED_OVER", 1).andThen(out -> out.bulk(SHARDS));
  }

  public Consumer<RespWriter> slotsMigrating(SlotSet slots) {
    return notice("SMIGRATING", 1).andThen(out -> out.bulk(slots.toString()));
  }

  /** A move that has failed ends with no handover. */
  public Consumer<RespWriter> slotsMigrated(List<Handover> handovers) {
    return notice("SMIGRATED", 1)
        .andThen(
            out -> {
              out.array(handovers.size());
              for (Handover handover : handovers) {
                out.array(3);
                out.bulk(handover.source.toString());
                out.bulk(handover.target.toString());
                out.bulk(handover.slots.toString());
              }
            });
  }

  private Consumer<RespWriter> notice(String word, int furtherElements) {
    long sequence = random.nextLong(1, SEQUENCE_BOUND);
    return out -> {
      out.push(2 + furtherElements);
      out.bulk(word);
      out.integer(sequence);
    };
  }
}
