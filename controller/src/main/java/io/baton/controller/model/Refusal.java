package io.baton.controller.model;

import java.util.Locale;

/** A request that the controller will not carry out. The message gives the cause and a way out. */
public final class Refusal extends RuntimeException {
  /** Each has its HTTP status. */
  public enum Code {
    INVALID(400),
    UNAUTHORIZED(401),
    NOT_FOUND(404),
    CONFLICT(409),
    STALE_PLAN(409),
    REFUSED(422),
    INTERNAL(500),
    UNAVAILABLE(503);

    private final int status;

    Code(int status) {
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  /** A refusal as the API sends it. */
  public record Body(Code error, String message) {}

  private final Code code;

  public Refusal(Code code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  /** The request makes no sense, whatever the cluster is like. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static Refusal invalid(String format, Object... arguments) {
    return new Refusal(Code.INVALID, String.format(Locale.ROOT, format, arguments));
  }

  /** The request does not suit the cluster as it is. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static Refusal because(String format, Object... arguments) {
    return new Refusal(Code.REFUSED, String.format(Locale.ROOT, format, arguments));
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new Refusal(Code.INVALID, message);
    }
  }

  public Code code() {
    return code;
  }

  public Body body() {
    return new Body(code, String.valueOf(getMessage()));
  }
}
