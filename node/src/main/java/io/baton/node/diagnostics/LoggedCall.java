package io.baton.node.diagnostics;

import static io.baton.node.config.DiagnosticDirectives.SLOWLOG_ENTRY_MAX_ARGC;
import static io.baton.node.config.DiagnosticDirectives.SLOWLOG_ENTRY_MAX_STRING_LEN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.Call;
import io.baton.node.config.Settings;
import io.baton.runtime.Endpoint;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;

/** What a {@link CommandLog} keeps of a call. */
public record LoggedCall(
    long unixSeconds, List<byte[]> arguments, Endpoint client, String clientName) {
  /**
   * Whatever is configured, since the logs are on the heap and every blocked command has a copy.
   */
  private static final int MAX_BYTES = 64 << 10;

  private static final int MAX_ARGUMENTS = 1024;

  public static LoggedCall of(Call call, Settings settings) {
    int limit = Math.min(settings.get(SLOWLOG_ENTRY_MAX_ARGC), MAX_ARGUMENTS);
    int shown = call.count() > limit ? limit - 1 : call.count();
    int maxBytes = (int) Math.min(settings.get(SLOWLOG_ENTRY_MAX_STRING_LEN), MAX_BYTES);
    int bytesLeft = MAX_BYTES;
    List<byte[]> arguments = new ArrayList<>();
    while (arguments.size() < shown && bytesLeft > 0) {
      arguments.add(
          shortened(Secrets.shown(call, arguments.size()), Math.min(maxBytes, bytesLeft)));
      bytesLeft -= arguments.getLast().length;
    }
    if (arguments.size() < call.count()) {
      arguments.add(omission(call.count() - arguments.size(), "arguments"));
    }
    return new LoggedCall(
        call.now() / 1000, arguments, call.caller().remote(), call.caller().name());
  }

  private static byte[] shortened(Bytes argument, int maxBytes) {
    if (argument.length() <= maxBytes) {
      return argument.toArray();
    }
    ByteSink start = new ByteSink();
    start.put(argument, 0, maxBytes);
    start.put(omission(argument.length() - maxBytes, "bytes"));
    return start.toArray();
  }

  private static byte[] omission(int count, String unit) {
    return ("... (" + count + " more " + unit + ")").getBytes(US_ASCII);
  }
}
