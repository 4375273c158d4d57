package io.baton.protocol.peer;

import io.baton.runtime.Endpoint;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a replica became a primary, as the field {@code last_promotion} of its INFO tells.
 *
 * @param millis when, in Unix time
 * @param silenceMillis how long it had been out of touch with its primary
 * @param offset how much of that one's stream it had
 * @param lossless whether it is known to have had every acknowledged write
 */
public record Promotion(
    Cause cause, long millis, long silenceMillis, long offset, boolean lossless, Endpoint former) {
  public static final String FIELD = "last_promotion";

  public enum Cause {
    /** Its primary handed over. */
    PLANNED,
    /** It was elected in place of a lost primary. */
    FAILURE,
    /** An operator said so, whatever its primary did. */
    FORCED
  }

  /** Empty if the node has not been promoted since it started. */
  public static Optional<Promotion> of(InfoFields info) {
    InfoFields fields = InfoFields.parse(info.text(FIELD).replace(',', '\n').replace('=', ':'));
    return Stream.of(Cause.values())
        .filter(cause -> cause.name().equalsIgnoreCase(fields.text("cause")))
        .findFirst()
        .map(
            cause ->
                new Promotion(
                    cause,
                    fields.number("time_ms"),
                    fields.number("silence_ms"),
                    fields.number("offset"),
                    fields.number("lossless") == 1,
                    new Endpoint(fields.text("former_host"), (int) fields.number("former_port"))));
  }

  @Override
  public String toString() {
    return "cause=%s,time_ms=%s,silence_ms=%s,offset=%s,lossless=%s,former_host=%s,former_port=%s"
        .formatted(
            cause.name().toLowerCase(Locale.ROOT),
            millis,
            silenceMillis,
            offset,
            lossless ? 1 : 0,
            former.host(),
            former.port());
  }
}
