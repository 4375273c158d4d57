package io.baton.proxy.session;

import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpec;
import io.baton.proxy.session.RoutedRequest.Effect;
import java.util.function.Consumer;

/** How the proxy deals with a command. */
record CommandBinding(
    CommandSpec spec,
    Ordering ordering,
    Effect effect,
    boolean runsScript,
    Consumer<ProxyCall> handler) {
  CommandBinding(CommandSpec spec, Ordering ordering, Effect effect, Consumer<ProxyCall> handler) {
    this(
        spec,
        ordering,
        effect,
        spec.categories().contains(AclCategory.SCRIPTING) && !spec.keys().isEmpty(),
        handler);
  }

  /** How a command fits in among its client's others. */
  enum Ordering {
    /** Goes to the nodes at once, beside the commands around it. */
    PIPELINED,
    /** Is answered by the proxy at once. */
    LOCAL,
    /** Begins when all before it are answered, and those after it wait for its end. */
    ALONE
  }
}
