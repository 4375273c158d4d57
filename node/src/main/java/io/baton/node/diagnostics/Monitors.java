package io.baton.node.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.call.Call;
import io.baton.node.pubsub.Subscriber;
import io.baton.protocol.Words;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.bytes.Bytes;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** The clients that have sent MONITOR. */
public final class Monitors {
  /** A command is shown up to about this many bytes, since escaping may take four for each. */
  private static final int MAX_SHOWN_BYTES = 16 << 20;

  /** An argument is escaped so many bytes at a time, so that a line is never whole on the heap. */
  private static final int PIECE_BYTES = 8 * 1024;

  private final Set<Subscriber> clients = new LinkedHashSet<>();

  public boolean isEmpty() {
    return clients.isEmpty();
  }

  public boolean includes(Subscriber client) {
    return !clients.isEmpty() && clients.contains(client);
  }

  public void add(Subscriber client) {
    clients.add(client);
  }

  public void remove(Subscriber client) {
    clients.remove(client);
  }

  public void show(Call call, boolean fromScript) {
    String start =
        String.format(
            Locale.ROOT,
            "+%d.%03d000 [%d %s]",
            call.now() / 1000,
            call.now() % 1000,
            call.database().index(),
            fromScript ? "lua" : Addresses.shown(call.caller().remote()));
    clients.forEach(client -> client.push(out -> writeLine(out, start, call)));
  }

  private static void writeLine(RespWriter out, String start, Call call) {
    long before = out.writtenBytes();
    write(out, start);
    for (int position = 0; position < call.count(); position++) {
      Bytes argument = Secrets.shown(call, position);
      if (out.writtenBytes() - before + argument.length() > MAX_SHOWN_BYTES) {
        write(out, " ...");
        break;
      }
      writeQuoted(out, argument);
    }
    write(out, "\r\n");
  }

  private static void writeQuoted(RespWriter out, Bytes argument) {
    write(out, " \"");
    for (int done = 0; done < argument.length(); done += PIECE_BYTES) {
      byte[] piece = new byte[Math.min(PIECE_BYTES, argument.length() - done)];
      argument.copyTo(done, piece, 0, piece.length);
      String quoted = Words.quote(piece);
      write(out, quoted.substring(1, quoted.length() - 1));
    }
    write(out, "\"");
  }

  private static void write(RespWriter out, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    out.raw(bytes, 0, bytes.length);
  }
}
