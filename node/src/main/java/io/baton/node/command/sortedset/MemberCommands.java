package io.baton.node.command.sortedset;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.data.Event;
import io.baton.store.sortedset.SortedSetValue;

/** Adding, removing and finding members by name. */
public final class MemberCommands {
  private static final Event REMOVED = Event.sortedSet("zrem");

  private MemberCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("zadd", call -> Addition.run(call, false))
        .add("zincrby", call -> Addition.run(call, true))
        .add("zrem", MemberCommands::remove)
        .add("zcard", call -> call.reply().integer(SortedSets.read(call, 1).size()))
        .add(
            "zscore",
            call -> writeScore(call.reply(), SortedSets.read(call, 1).scoreOf(call.arg(2))))
        .add("zmscore", MemberCommands::scores)
        .add("zrank", call -> rank(call, false))
        .add("zrevrank", call -> rank(call, true));
  }

  static void writeScore(Replies reply, double score) {
    if (Double.isNaN(score)) {
      reply.nil();
    } else {
      reply.decimal(score);
    }
  }

  private static void remove(Call call) {
    SortedSetValue set = SortedSets.edit(call, 1);
    int removed = 0;
    int at = 2;
    try (set) {
      for (; at < call.count(); at++) {
        removed += set.remove(call.arg(at)) ? 1 : 0;
      }
    } finally {
      if (removed > 0) {
        call.replicateUpTo(at);
        KeyWrites.shrank(call, call.key(1), REMOVED, set.size());
      }
    }
    call.reply().integer(removed);
  }

  private static void scores(Call call) {
    SortedSetValue set = SortedSets.read(call, 1);
    call.reply().array(call.count() - 2L);
    for (int at = 2; at < call.count(); at++) {
      writeScore(call.reply(), set.scoreOf(call.arg(at)));
    }
  }

  private static void rank(Call call, boolean descending) {
    if (call.count() > 4) {
      throw CommandException.wrongArity(descending ? "zrevrank" : "zrank");
    }
    Options options = new Options(call, 3);
    boolean withScore = options.take("WITHSCORE");
    options.end();
    SortedSetValue set = SortedSets.read(call, 1);
    double score = set.scoreOf(call.arg(2));
    Replies reply = call.reply();
    if (Double.isNaN(score)) {
      if (withScore) {
        reply.nilArray();
      } else {
        reply.nil();
      }
      return;
    }
    long rank = set.rankOf(call.arg(2), score);
    if (withScore) {
      reply.array(2);
    }
    reply.integer(descending ? set.size() - 1 - rank : rank);
    if (withScore) {
      reply.decimal(score);
    }
  }
}
