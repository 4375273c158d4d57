package io.baton.controller.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.controller.model.Json;

/** The body of a response. The array is shared, not copied. */
@SuppressWarnings("ArrayRecordComponent")
record Content(String type, byte[] bytes) {
  /** Takes content as it is, and anything else as JSON. */
  static Content of(Object answer) {
    return answer instanceof Content content
        ? content
        : new Content(HttpSender.JSON, Json.write(answer));
  }

  static Content text(String type, String text) {
    return new Content(type, text.getBytes(UTF_8));
  }
}
