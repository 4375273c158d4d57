package io.baton.node.command.cluster;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.protocol.SlotTags;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * CLUSTERSCAN's cursor, {@code order-{tag}-position}. The hash tag takes it to its slot's owner.
 *
 * @param onTarget whether the slot is migrating key by key, and its source has been scanned
 * @param order names the process that the position belongs to
 */
record ClusterCursor(boolean onTarget, String order, int slot, long position) {
  /** The start and the end of a scan. */
  static final String ZERO = "0";

  private static final Pattern FORM = Pattern.compile("(_?)([^-{}]*)-\\{[^{}]*}-(\\d{1,20})");

  static ClusterCursor startOf(int slot) {
    return new ClusterCursor(false, ZERO, slot, 0);
  }

  static ClusterCursor parse(Call call) {
    Matcher parts = FORM.matcher(call.text(1));
    ClusterCommands.require(parts.matches(), "Invalid cursor");
    try {
      return new ClusterCursor(
          !parts.group(1).isEmpty(),
          parts.group(2),
          call.slot(),
          Long.parseUnsignedLong(parts.group(3)));
    } catch (NumberFormatException e) {
      throw new CommandException("ERR Invalid cursor");
    }
  }

  String text() {
    return (onTarget ? "_" : "") + order + "-{" + SlotTags.of(slot) + "}-" + position;
  }
}
