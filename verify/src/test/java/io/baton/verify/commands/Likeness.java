package io.baton.verify.commands;

import io.baton.protocol.resp.Reply;
import java.util.List;

/** Says whether two unequal replies, neither of them an error, are both right. */
interface Likeness {
  Likeness NONE = (_, _) -> false;

  Likeness SAME_KIND = (ours, theirs) -> ours.getClass() == theirs.getClass();

  Likeness ANY_ORDER =
      (ours, theirs) ->
          ours instanceof Reply.Aggregate(char ourType, List<Reply> ourElements)
              && theirs instanceof Reply.Aggregate(char theirType, List<Reply> theirElements)
              && ourType == theirType
              && ourElements.size() == theirElements.size()
              && ourElements.containsAll(theirElements)
              && theirElements.containsAll(ourElements);

  boolean test(Reply ours, Reply theirs);

  /** Times, which differ because the servers do not run a command at the same instant. */
  static Likeness within(long tolerance) {
    return (ours, theirs) ->
        ours.asLong() > 0
            && theirs.asLong() > 0
            && Math.abs(ours.asLong() - theirs.asLong()) <= tolerance;
  }
}
