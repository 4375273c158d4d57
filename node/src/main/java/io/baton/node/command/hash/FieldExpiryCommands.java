package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.DeadlineConditions;
import io.baton.node.command.TimeForm;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;

/** Setting, reading and removing the deadlines of fields. Each field gets an answer of its own. */
public final class FieldExpiryCommands {
  private static final int NO_SUCH_FIELD = -2;
  private static final int NEVER_EXPIRES = -1;
  private static final int CONDITION_NOT_MET = 0;
  private static final int CHANGED = 1;
  private static final int DELETED = 2;

  private FieldExpiryCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("hexpire", call -> expire(call, TimeForm.EX))
        .add("hpexpire", call -> expire(call, TimeForm.PX))
        .add("hexpireat", call -> expire(call, TimeForm.EXAT))
        .add("hpexpireat", call -> expire(call, TimeForm.PXAT))
        .add("httl", call -> report(call, TimeForm.EX))
        .add("hpttl", call -> report(call, TimeForm.PX))
        .add("hexpiretime", call -> report(call, TimeForm.EXAT))
        .add("hpexpiretime", call -> report(call, TimeForm.PXAT))
        .add("hpersist", FieldExpiryCommands::persist);
  }

  private static void expire(Call call, TimeForm form) {
    DeadlineConditions conditions = DeadlineConditions.parse(Fields.options(call, 3, 1));
    Fields fields = Fields.afterOptions(call, 3, 1);
    long deadline = form.readNonNegative(call, 2);
    try (FieldWrite write = FieldWrite.expiring(call, fields, deadline)) {
      write.answerEach(at -> call.reply().integer(expire(write, at, conditions, deadline)));
    }
  }

  private static int expire(
      FieldWrite write, int at, DeadlineConditions conditions, long deadline) {
    Element field = write.find(at);
    if (field == null) {
      return NO_SUCH_FIELD;
    }
    if (!conditions.allow(field.deadline(), deadline)) {
      return CONDITION_NOT_MET;
    }
    write.apply(at);
    return write.deletes() ? DELETED : CHANGED;
  }

  private static void report(Call call, TimeForm form) {
    Fields fields = Fields.counted(call, CommandException.syntax().reply());
    HashValue hash = Hashes.read(call);
    call.reply().array(fields.count());
    for (int at = fields.first(); at < fields.end(); at++) {
      Element field = hash.find(call.arg(at));
      if (field == null) {
        call.reply().integer(NO_SUCH_FIELD);
      } else if (field.deadline() == NO_DEADLINE) {
        call.reply().integer(NEVER_EXPIRES);
      } else {
        call.reply().integer(form.fromDeadline(call, field.deadline()));
      }
    }
  }

  private static void persist(Call call) {
    try (FieldWrite write = FieldWrite.persisting(call, Fields.counted(call, Fields.WRONG_COUNT))) {
      write.answerEach(at -> call.reply().integer(persist(write, at)));
    }
  }

  private static int persist(FieldWrite write, int at) {
    if (write.find(at) == null) {
      return NO_SUCH_FIELD;
    }
    return write.apply(at) ? CHANGED : NEVER_EXPIRES;
  }
}
