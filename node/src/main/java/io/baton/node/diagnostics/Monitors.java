package io.baton.node.diagnostics;

import io.baton.node.call.Call;
import io.baton.node.pubsub.Subscriber;
import io.baton.protocol.Words;
import io.baton.store.bytes.Bytes;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** The clients that have sent MONITOR. */
public final class Monitors {
  /** A command is shown up to about this many bytes, since escaping may take four for each. */
  private static final int MAX_SHOWN_BYTES = 16 << 20;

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
    StringBuilder line =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "%d.%03d000 [%d %s]",
                call.now() / 1000,
                call.now() % 1000,
                call.database().index(),
                fromScript ? "lua" : Addresses.shown(call.caller().remote())));
    for (int position = 0; position < call.count(); position++) {
      Bytes argument = Secrets.shown(call, position);
      if (line.length() + (long) argument.length() > MAX_SHOWN_BYTES) {
        line.append(" ...");
        break;
      }
      line.append(' ').append(Words.quote(argument.toArray()));
    }
    String text = line.toString();
    clients.forEach(client -> client.push(out -> out.status(text)));
  }
}
