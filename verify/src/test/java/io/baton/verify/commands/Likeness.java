package io.baton.verify.commands;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Says whether two unequal replies, neither of them an error, are both right. */
interface Likeness {
  Likeness NONE = (_, _) -> false;

  Likeness SAME_KIND = (ours, theirs) -> ours.getClass() == theirs.getClass();

  Likeness ANY_ORDER =
      (ours, theirs) ->
          ours instanceof Reply.Aggregate(char ourType, List<Reply> ourElements)
              && theirs instanceof Reply.Aggregate(char theirType, List<Reply> theirElements)
              && ourType == theirType
              && tally(ourElements).equals(tally(theirElements));

  /** For a map, in either protocol. */
  Likeness ANY_ORDER_OF_PAIRS =
      (ours, theirs) -> ANY_ORDER.test(ours, theirs) && pairs(ours).equals(pairs(theirs));

  /** For a scan whose count covers everything. */
  Likeness SAME_IN_ONE_PAGE =
      (ours, theirs) ->
          ours.asList().getFirst().asText().equals("0")
              && ANY_ORDER.test(ours.asList().getLast(), theirs.asList().getLast());

  /** For random picks. */
  Likeness SAME_SHAPE = (ours, theirs) -> shape(ours).equals(shape(theirs));

  boolean test(Reply ours, Reply theirs);

  /** Times, which differ because the servers do not run a command at the same instant. */
  static Likeness within(long tolerance) {
    return (ours, theirs) ->
        ours.asLong() > 0
            && theirs.asLong() > 0
            && Math.abs(ours.asLong() - theirs.asLong()) <= tolerance;
  }

  /** For an array, element by element. */
  static Likeness each(Likeness element) {
    return (ours, theirs) ->
        ours.asList().size() == theirs.asList().size()
            && IntStream.range(0, ours.asList().size())
                .allMatch(
                    i -> {
                      Reply our = ours.asList().get(i);
                      Reply their = theirs.asList().get(i);
                      return our.equals(their) || element.test(our, their);
                    });
  }

  /** The reply, or for a map or set something that equals it in any order. */
  static Object unordered(Reply reply) {
    return switch (reply) {
      case Reply.Aggregate(char type, _) when type == '%' -> pairs(reply);
      case Reply.Aggregate(char type, List<Reply> elements) when type == '~' -> tally(elements);
      default -> reply;
    };
  }

  private static <T> Map<T, Long> tally(List<T> elements) {
    return elements.stream().collect(groupingBy(element -> element, counting()));
  }

  private static Map<List<Reply>, Long> pairs(Reply map) {
    return tally(map.asList().stream().gather(Gatherers.windowFixed(2)).toList());
  }

  private static Object shape(Reply reply) {
    return reply instanceof Reply.Aggregate(char type, List<Reply> elements)
        ? List.of(type, elements.stream().map(Likeness::shape).toList())
        : reply.getClass();
  }
}
