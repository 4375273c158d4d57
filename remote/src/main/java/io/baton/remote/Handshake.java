package io.baton.remote;

import java.util.List;
import java.util.stream.Stream;

/** The commands that open a {@link Connection}, in their order. */
public record Handshake(List<Step> steps) {
  public static final Handshake NONE = new Handshake(List.of());

  /**
   * One command.
   *
   * @param request in RESP
   * @param required true for such as AUTH and SELECT, and false if an older server may refuse it
   */
  @SuppressWarnings("ArrayRecordComponent") // It is only ever sent.
  public record Step(byte[] request, boolean required) {}

  public Handshake {
    steps = List.copyOf(steps);
  }

  public Handshake then(byte[] request) {
    return with(new Step(request, /* required= */ true));
  }

  public Handshake thenTry(byte[] request) {
    return with(new Step(request, /* required= */ false));
  }

  private Handshake with(Step step) {
    return new Handshake(Stream.concat(steps.stream(), Stream.of(step)).toList());
  }
}
