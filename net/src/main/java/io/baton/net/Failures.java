package io.baton.net;

/** Words for socket failures. */
final class Failures {
  private Failures() {}

  /** The operating system's own words, without the call and error number that Netty puts first. */
  static String reason(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = root.getMessage();
    return message == null
        ? root.getClass().getSimpleName()
        : message.replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
  }
}
