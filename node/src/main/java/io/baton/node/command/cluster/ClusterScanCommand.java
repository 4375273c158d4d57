package io.baton.node.command.cluster;

import static io.baton.node.command.cluster.ClusterCommands.require;
import static io.baton.node.command.cluster.ClusterCursor.ZERO;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.OpenSlot;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.client.Connection;
import io.baton.node.command.KeyPage;
import io.baton.node.command.Options;
import io.baton.node.command.ScanOptions;
import io.baton.node.config.Settings;
import io.baton.node.data.Holds;
import io.baton.node.move.Moves;
import io.baton.node.routing.ClientView;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * CLUSTERSCAN walks the slots in their order, whoever has them. A slot that has come to another
 * process is begun again. One that is migrating key by key is scanned on its source and then on its
 * target, so a key that leaves before the scan reaches it is found there.
 */
record ClusterScanCommand(Settings settings, Topology topology, Holds holds, Moves moves)
    implements Handler {
  private static final int ALL = -1;

  @Override
  public void run(Call call) {
    int[] named = {ALL};
    Options words = new Options(call, 2);
    ScanOptions options =
        ScanOptions.parse(
            words,
            call,
            null,
            () -> {
              boolean found = words.take("SLOT", 1);
              if (found) {
                require(named[0] == ALL, "SLOT option can only be specified once");
                named[0] = ClusterCommands.slot(call, words.next());
              }
              return found;
            });
    int possible = onlyPossibleSlot(call, options);
    int only = named[0] == ALL ? possible : named[0];
    ClusterCursor cursor = call.is(1, ZERO) ? null : ClusterCursor.parse(call);
    int slot = cursor == null ? Math.max(only, 0) : cursor.slot();
    require(named[0] == ALL || named[0] == slot, "Cursor slot mismatch with SLOT argument");
    if (possible != ALL && possible != slot) {
      replyWithoutKeys(call, ZERO);
    } else if (cursor == null) {
      replyWithoutKeys(call, ClusterCursor.startOf(slot).text());
    } else {
      scan(call, cursor, options, only == ALL ? KeySlot.COUNT : slot + 1);
    }
  }

  private static int onlyPossibleSlot(Call call, ScanOptions options) {
    if (call.database().isWhole()) {
      return call.database().slot();
    }
    return options.pattern() == null ? ALL : options.pattern().slot().orElse(ALL);
  }

  private static void replyWithoutKeys(Call call, String cursor) {
    call.reply().array(2);
    call.reply().bulk(cursor);
    call.reply().array(0);
  }

  /** The scan ends before the slot {@code limit}. */
  private void scan(Call call, ClusterCursor from, ScanOptions options, int limit) {
    Member target = targetOf(from.slot());
    if (target != null && from.onTarget()) {
      throw new CommandException(
          ErrorCode.ASK.message(
              from.slot() + " " + ClientView.of(settings, Connection.of(call)).endpoint(target)));
    }
    String order =
        Long.toUnsignedString(call.database().keyspace().store().orderId(), Character.MAX_RADIX);
    long position = from.order().equals(order) ? from.position() : 0;
    var run = new Run(from.slot(), limit);
    var page =
        new KeyPage(
            call.database(),
            position * KeySlot.COUNT + from.slot(),
            options.count(),
            entry -> run.reaches(entry.slot()) && options.selects(entry));
    int slot =
        page.nextCursor() == 0
            ? KeySlot.COUNT
            : (int) Long.remainderUnsigned(page.nextCursor(), KeySlot.COUNT);
    ClusterCursor next;
    if (run.reaches(slot)) {
      next =
          new ClusterCursor(
              from.onTarget() && slot == from.slot(),
              order,
              slot,
              Long.divideUnsigned(page.nextCursor(), KeySlot.COUNT));
    } else if (target != null) {
      next = new ClusterCursor(/* onTarget= */ true, ZERO, from.slot(), 0);
    } else {
      next = run.end == limit ? null : ClusterCursor.startOf(run.end);
    }
    call.reply().array(2);
    call.reply().bulk(next == null ? ZERO : next.text());
    page.writeKeys(call.reply());
  }

  /** Null unless the slot is leaving this node key by key. */
  private @Nullable Member targetOf(int slot) {
    OpenSlot open = topology.openSlots().get(slot);
    return open == null || open.isImporting() ? null : topology.member(open.peer());
  }

  /** The slots that one page may cover. Any that needs routing of its own ends them. */
  private final class Run {
    private final Member primary = topology.primaryOf(topology.myself());
    private final int limit;
    private int end;

    Run(int first, int limit) {
      this.limit = isPlainlyHere(first) ? limit : first + 1;
      this.end = first + 1;
    }

    boolean reaches(int slot) {
      while (end <= slot && end < limit && isPlainlyHere(end)) {
        end++;
      }
      return slot < end;
    }

    private boolean isPlainlyHere(int slot) {
      return primary.equals(topology.owner(slot))
          && topology.openSlots().get(slot) == null
          && holds.find(slot, /* write= */ false) == null
          && !moves.hides(slot);
    }
  }
}
