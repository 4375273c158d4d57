package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** No request leaves an ID to the clock, and no entry is idle for a time that a run could reach. */
final class StreamFamily implements Family {
  private static final String TRIM =
      "MAXLEN+$length|MAXLEN+=+$length|MAXLEN+~+$length|MAXLEN+~+$length+LIMIT+$few|MINID+$oldId";

  /** Fields of XINFO that tell the time, or how the stream is stored. */
  private static final Set<String> VARYING =
      Set.of("idle", "inactive", "seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes");

  @Override
  public List<String> templates() {
    String add = "XADD $stream $newId f $value g+$value?";
    String read = "XREADGROUP GROUP $group $consumer COUNT+$few? NOACK? STREAMS ";
    return List.of(
        add,
        add,
        add,
        "XADD $stream NOMKSTREAM? " + TRIM + " LIMIT+$few? $newId $value $value",
        "XTRIM $stream " + TRIM,
        "XDEL $stream $id $id?",
        "XSETID $stream $newId ENTRIESADDED+$length? MAXDELETEDID+$id?",
        "XLEN $stream",
        "XRANGE|XREVRANGE $stream $bound $bound COUNT+$few?",
        "XREAD COUNT+$few? STREAMS $stream+$from|$stream+$stream+$from+$from",
        read + "$stream >",
        read + "$stream+$from|$stream+$stream+>+$from",
        "XGROUP CREATE $stream $group $from MKSTREAM? ENTRIESREAD+$few?",
        "XGROUP SETID+$stream+$group+$from|CREATE+$stream+$group+0 ENTRIESREAD+$few?",
        "XGROUP CREATECONSUMER|CREATECONSUMER|DELCONSUMER|DESTROY $stream $group $consumer",
        "XACK $stream $group $id $id? $id?",
        "XPENDING $stream $group",
        "XPENDING $stream $group IDLE+$idle? $bound $bound $few $consumer?",
        "XCLAIM $stream $group $consumer $idle $id $id? FORCE? JUSTID? RETRYCOUNT+$few?"
            + " IDLE+99000000|TIME+5|TIME+-5|LASTID+$id?",
        "XAUTOCLAIM $stream $group $consumer $idle $bound COUNT+$few? JUSTID?",
        "XINFO GROUPS+$stream|CONSUMERS+$stream+$group|STREAM+$stream",
        "XINFO STREAM $stream FULL COUNT+$few?");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    AtomicLong newest = new AtomicLong(40);
    Placeholder odd = oneOf("0", "0-0", "-", "+", "1-", "x", "01-+1", "18446744073709551616");
    Placeholder recent = random -> (newest.get() - random.nextInt(25)) + "-" + random.nextInt(2);
    Placeholder id = recent.orSometimes(recent.orSometimes(odd));
    Placeholder fresh =
        random -> newest.addAndGet(random.nextInt(2)) + oneOf("-*", "-*", "-0", "").draw(random);
    Placeholder excluded = random -> "(" + id.draw(random);
    Placeholder stream = oneOf("x1", "x2");
    return Map.ofEntries(
        Map.entry("stream", stream.orSometimes(stream.orSometimes(oneOf("a", "ab")))),
        Map.entry("group", oneOf("g").orSometimes(oneOf("h", "", "streams"))),
        Map.entry("consumer", oneOf("ann", "bob").orSometimes(oneOf("", "12"))),
        Map.entry("id", id),
        Map.entry("newId", fresh.orSometimes(fresh.orSometimes(id))),
        Map.entry("oldId", random -> Long.toString(newest.get() - random.nextInt(40))),
        Map.entry("bound", oneOf("-", "+").orSometimes(id).orSometimes(excluded)),
        Map.entry("from", id.orSometimes(oneOf("0", "0", "$", "+", ">"))),
        Map.entry("length", random -> Integer.toString(random.nextInt(-1, 40))),
        Map.entry("few", random -> Integer.toString(random.nextInt(-2, 8))),
        Map.entry("idle", oneOf("0", "0", "-1", "50000000")));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    Likeness sameButForTime = (ours, theirs) -> timeless(ours).equals(timeless(theirs));
    return Map.of(
        "xinfo", sameButForTime, "xpending", sameButForTime, "xreadgroup", sameButForTime);
  }

  @Override
  public Map<String, String> readers() {
    return Map.of("stream", "XRANGE $key - +");
  }

  /** A reply of XINFO or XPENDING without what differs from one server to the next. */
  static String timeless(Reply reply) {
    if (!(reply instanceof Reply.Aggregate(char type, List<Reply> parts))) {
      return reply.toString().replace("\r\n", " ");
    }
    boolean isPendingEntry =
        (parts.size() == 3 || parts.size() == 4)
            && parts.getLast() instanceof Reply.Int
            && parts.get(parts.size() - 2) instanceof Reply.Int;
    return IntStream.range(0, parts.size())
        .filter(i -> !(isPendingEntry && i == parts.size() - 2))
        .filter(i -> i % 2 == 0 || !VARYING.contains(parts.get(i - 1).toString()))
        .mapToObj(i -> timeless(parts.get(i)))
        .collect(Collectors.joining(", ", type + "[", "]"));
  }
}
