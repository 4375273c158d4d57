package io.baton.remote;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.Optional;

/** An error reply that names the node to which a command should go instead. */
public sealed interface Redirect {
  Endpoint target();

  /** MOVED: another shard serves the slot. */
  record Moved(int slot, Endpoint target) implements Redirect {}

  /** ASK: the slot is moving key by key. This command alone goes to the target, after ASKING. */
  record Ask(int slot, Endpoint target) implements Redirect {}

  /** REDIRECT: a standalone replica names its primary. */
  record ToPrimary(Endpoint target) implements Redirect {}

  /**
   * Empty for any other reply, and for a malformed redirect, which a script can return.
   *
   * @param from the node that replied, whose host stands in for an empty one
   */
  static Optional<Redirect> of(Reply reply, Endpoint from) {
    if (!(reply instanceof Reply.Failure error)) {
      return Optional.empty();
    }
    String[] words = error.detail().split(" ", 3);
    int slot = words.length == 2 ? slot(words[0]) : -1;
    return switch (error.code()) {
      case MOVED ->
          slot < 0 ? Optional.empty() : target(words[1], from).map(to -> new Moved(slot, to));
      case ASK -> slot < 0 ? Optional.empty() : target(words[1], from).map(to -> new Ask(slot, to));
      case REDIRECT -> target(error.detail(), from).map(ToPrimary::new);
      default -> Optional.empty();
    };
  }

  /** Negative if the word is no slot. */
  private static int slot(String word) {
    try {
      int slot = Integer.parseInt(word);
      return slot < KeySlot.COUNT ? slot : -1;
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private static Optional<Endpoint> target(String address, Endpoint from) {
    return Endpoint.tryParse(address.lastIndexOf(':') == 0 ? from.host() + address : address);
  }
}
