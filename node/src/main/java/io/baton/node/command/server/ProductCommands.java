package io.baton.node.command.server;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.protocol.Version;

/** What tools ask to learn which server this is: LOLWUT, and MODULE. */
public final class ProductCommands {
  private ProductCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("lolwut", call -> call.reply().verbatim("Baton ver. " + Version.BATON + "\n"))
        .addContainer("module")
        .add("module|list", call -> call.reply().array(0))
        .add("module|load", ProductCommands::refuse)
        .add("module|loadex", ProductCommands::refuse)
        .add("module|unload", ProductCommands::refuse);
  }

  private static void refuse(Call call) {
    throw new CommandException("ERR Baton has no modules");
  }
}
