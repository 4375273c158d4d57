package io.baton.node.command.string;

import io.baton.node.command.Call;
import io.baton.node.command.Handlers;
import io.baton.store.Entry;

/** Reading and writing whole strings. */
public final class StringCommands {
  private StringCommands() {}

  public static void addTo(Handlers handlers) {
    handlers.add("get", StringCommands::get);
  }

  private static void get(Call call) {
    Entry entry = call.database().read(call.key(1));
    if (entry == null) {
      call.reply().nil();
    } else {
      call.reply().bulk(entry.string());
    }
  }
}
