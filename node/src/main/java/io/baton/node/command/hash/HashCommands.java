package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.element.ElementWrites;
import io.baton.node.data.Event;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;

/** Reading, writing and removing the fields that a command names. */
public final class HashCommands {
  static final Event SET = Event.hash("hset");
  private static final Event DELETED = Event.hash("hdel");

  private HashCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("hget", call -> writeValue(call, Hashes.read(call), 2))
        .add("hmget", call -> writeValues(call, Fields.afterKey(call, 1)))
        .add("hexists", HashCommands::exists)
        .add("hstrlen", HashCommands::valueLength)
        .add("hlen", call -> call.reply().integer(Hashes.read(call).liveSize()))
        .add("hset", call -> call.reply().integer(setAll(call, "hset")))
        .add("hmset", HashCommands::setAndConfirm)
        .add("hsetnx", HashCommands::setIfAbsent)
        .add("hdel", HashCommands::delete);
  }

  static void writeValues(Call call, Fields fields) {
    HashValue hash = Hashes.read(call);
    call.reply().array(fields.count());
    for (int at = fields.first(); at < fields.end(); at++) {
      writeValue(call, hash, at);
    }
  }

  private static void writeValue(Call call, HashValue hash, int position) {
    Element field = hash.find(call.arg(position));
    call.reply().bulkOrNil(field == null ? null : field.value());
  }

  private static void exists(Call call) {
    call.reply().integer(Hashes.read(call).contains(call.arg(2)) ? 1 : 0);
  }

  private static void valueLength(Call call) {
    Element field = Hashes.read(call).find(call.arg(2));
    call.reply().integer(field == null ? 0 : field.value().length());
  }

  /** Returns how many of the fields are new. */
  private static long setAll(Call call, String name) {
    if (call.count() % 2 != 0) {
      throw CommandException.wrongArity(name);
    }
    HashValue hash = Hashes.edit(call, Fields.afterKey(call, 2));
    long before = hash.size();
    ElementWrites.editEach(call, hash, 2, SET, at -> put(call, hash, at));
    return hash.size() - before;
  }

  private static void setAndConfirm(Call call) {
    setAll(call, "hmset");
    call.reply().ok();
  }

  private static void setIfAbsent(Call call) {
    HashValue hash = Hashes.edit(call, Fields.ONLY_ONE);
    int added =
        ElementWrites.editEach(
            call, hash, 2, SET, at -> !hash.contains(call.arg(at)) && put(call, hash, at));
    call.reply().integer(added);
  }

  /** Always counts as a change, even if the field had this value. */
  private static boolean put(Call call, HashValue hash, int position) {
    hash.put(call.arg(position), call.value(position + 1), NO_DEADLINE);
    return true;
  }

  private static void delete(Call call) {
    HashValue hash = Hashes.edit(call, Fields.afterKey(call, 1));
    int deleted = ElementWrites.editEach(call, hash, 1, DELETED, at -> hash.remove(call.arg(at)));
    call.reply().integer(deleted);
  }
}
