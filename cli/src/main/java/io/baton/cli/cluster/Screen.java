package io.baton.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.controller.model.Json;
import io.baton.controller.model.Refusal;
import java.io.IOException;
import java.io.PrintWriter;

/**
 * Where output goes. With --json, standard output has one document and the rest is on the other.
 */
record Screen(PrintWriter out, PrintWriter err, boolean json) {
  /** For what accompanies the result. */
  PrintWriter notes() {
    return json ? err : out;
  }

  void result(Object document, String text) throws IOException {
    out.print(json ? Json.pretty(document) + "\n" : text);
    out.flush();
  }

  void refuse(Refusal refusal) {
    err.println("baton: " + refusal.getMessage());
    if (json) {
      out.println(new String(Json.write(refusal.body()), UTF_8));
    }
  }
}
