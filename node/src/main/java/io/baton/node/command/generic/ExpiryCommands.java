package io.baton.node.command.generic;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.DeadlineConditions;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import io.baton.store.Entry;

/** Setting, reading and removing deadlines. */
public final class ExpiryCommands {
  private static final int NO_SUCH_KEY = -2;
  private static final int NEVER_EXPIRES = -1;

  private ExpiryCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("expire", call -> expire(call, TimeForm.EX))
        .add("pexpire", call -> expire(call, TimeForm.PX))
        .add("expireat", call -> expire(call, TimeForm.EXAT))
        .add("pexpireat", call -> expire(call, TimeForm.PXAT))
        .add("ttl", call -> report(call, TimeForm.EX))
        .add("pttl", call -> report(call, TimeForm.PX))
        .add("expiretime", call -> report(call, TimeForm.EXAT))
        .add("pexpiretime", call -> report(call, TimeForm.PXAT))
        .add("persist", ExpiryCommands::persist);
  }

  private static void expire(Call call, TimeForm form) {
    DeadlineConditions conditions = DeadlineConditions.parse(new Options(call, 3));
    long deadline = form.toDeadline(call, call.integer(2));
    Entry entry = call.database().find(call.key(1));
    boolean allowed = entry != null && conditions.allow(entry.deadline(), deadline);
    if (allowed) {
      KeyWrites.expireAt(call, call.key(1), deadline);
    }
    call.reply().integer(allowed ? 1 : 0);
  }

  private static void report(Call call, TimeForm form) {
    Entry entry = call.database().peek(call.key(1));
    if (entry == null) {
      call.reply().integer(NO_SUCH_KEY);
    } else if (entry.deadline() == NO_DEADLINE) {
      call.reply().integer(NEVER_EXPIRES);
    } else {
      call.reply().integer(form.fromDeadline(call, entry.deadline()));
    }
  }

  private static void persist(Call call) {
    call.reply().integer(KeyWrites.persist(call, call.key(1)) ? 1 : 0);
  }
}
