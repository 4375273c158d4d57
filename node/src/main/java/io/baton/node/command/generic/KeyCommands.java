package io.baton.node.command.generic;

import io.baton.node.command.Call;
import io.baton.node.command.Handlers;

/** Finding and removing keys. */
public final class KeyCommands {
  private KeyCommands() {}

  public static void addTo(Handlers handlers) {
    handlers.add("del", KeyCommands::delete);
  }

  private static void delete(Call call) {
    int deleted = 0;
    for (int i = 1; i < call.count(); i++) {
      if (call.database().find(call.key(i)) != null) {
        call.database().keyspace().delete(call.key(i));
        deleted++;
      }
    }
    if (deleted > 0) {
      call.replicate();
    }
    call.reply().integer(deleted);
  }
}
