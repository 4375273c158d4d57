package io.baton.node.command.sortedset;

import io.baton.node.call.Replies;
import io.baton.node.command.Ranks;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.sortedset.SortedSetValue;

/** How members and their scores stand in a reply. */
enum ReplyShape {
  MEMBERS,
  /** Each member is followed by its score. */
  FLAT,
  /** Each member is in an array with its score. */
  PAIRS;

  /** What most commands do, with or without WITHSCORES. */
  static ReplyShape usual(Replies reply, boolean withScores) {
    if (!withScores) {
      return MEMBERS;
    }
    return reply.isResp3() ? PAIRS : FLAT;
  }

  /** The length of an array that holds so many members. */
  long length(long members) {
    return this == FLAT ? 2 * members : members;
  }

  void write(Replies reply, ArrayBytes member, double score) {
    if (this == PAIRS) {
      reply.array(2);
    }
    reply.bulk(member.array(), member.offset(), member.length());
    if (this != MEMBERS) {
      reply.decimal(score);
    }
  }

  void writeAll(Replies reply, SortedSetValue set, Ranks ranks, boolean descending) {
    reply.array(length(ranks.count()));
    set.forEach(
        ranks.from(), ranks.to(), descending, (member, score) -> write(reply, member, score));
  }
}
