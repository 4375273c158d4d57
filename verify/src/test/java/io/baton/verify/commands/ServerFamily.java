package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import io.baton.protocol.resp.Reply;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The commands on the connection and the server. HELLO and RESET switch protocols as it runs. */
final class ServerFamily implements Family {
  @Override
  public List<String> templates() {
    return List.of(
        "PING|ECHO $value?",
        "HELLO 2|3|3|4 AUTH+default+secret|AUTH+nobody+secret? SETNAME+$label?",
        "AUTH default|nobody? secret",
        "READONLY|READWRITE|RESET|DBSIZE|DBSIZE|TIME",
        "SELECT+$db|SELECT+0|SWAPDB+$db+$db",
        "CLIENT GETNAME|SETNAME+$label|SETINFO+lib-name+$label|SETINFO+LIB-VER+$label|CAPA+junk",
        "CLIENT KILL TYPE+pubsub|USER+nobody|MAXAGE+0|DB+99|NAME+nobody SKIPME+yes?",
        "CONFIG"
            + " GET+maxclients|GET+DATABASES|GET+maxclient?|SET+maxclients+500|SET+nothing+1|RESETSTAT",
        "COMMAND GETKEYS|GETKEYSANDFLAGS SET|MSET|MSETEX|COPY|LCS|PING 1|2 $key $key? $key? GET?",
        "DBSIZE|DBSIZE|DBSIZE|DBSIZE|DBSIZE|DBSIZE|FLUSHDB|FLUSHALL ASYNC|SYNC?");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of("label", oneOf("worker-1", "", "two words", "\377"));
  }

  @Override
  public Map<String, Likeness> likenesses() {
    // Valkey stores the keys of an MSETEX whose deadline has passed, and counts them for a while.
    Likeness noMore = (ours, theirs) -> ours.asLong() <= theirs.asLong();
    return Map.of(
        "dbsize", noMore, "time", Likeness.SAME_KIND, "hello", ServerFamily::sameGreeting);
  }

  private static boolean sameGreeting(Reply ours, Reply theirs) {
    return ours.asMap().keySet().equals(theirs.asMap().keySet())
        && Stream.of("proto", "mode", "role")
            .allMatch(field -> ours.asMap().get(field).equals(theirs.asMap().get(field)));
  }
}
