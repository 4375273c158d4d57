package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.STREAM;
import static io.baton.protocol.command.CommandFlag.BLOCKING;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.INSERT;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import io.baton.protocol.command.ProxyPolicy.Blocking;
import io.baton.protocol.command.ProxyPolicy.Timeout;
import java.util.List;

/** Commands on streams and their consumer groups. */
final class StreamSpecs {
  private static final String VARIES = "nondeterministic_output";
  private static final String TRIMMING = "<MAXLEN | MINID> [= | ~] threshold [LIMIT count]";
  private static final String REFERENCES = "[KEEPREF | DELREF | ACKED]";
  private static final String IDS = "IDS count id [id ...]";
  private static final String STREAMS = "STREAMS key [key ...] id [id ...]";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "stream",
          command("xadd", -5, "Adds an entry to a stream, and may trim it.")
              .syntax(
                  "key [NOMKSTREAM] "
                      + REFERENCES
                      + " [IDMPAUTO producer | IDMP producer idempotent-id] ["
                      + TRIMMING
                      + "] <* | id> field value [field value ...]")
              .flags(WRITE, DENYOOM, FAST)
              .keys(KeySpec.at(1, RW, UPDATE))
              .tips(VARIES),
          command("xtrim", -4, "Removes a stream's oldest entries; with ~, only whole nodes.")
              .syntax("key " + TRIMMING + " " + REFERENCES)
              .flags(WRITE)
              .keys(KeySpec.at(1, RW, DELETE))
              .tips(VARIES),
          command("xdel", -3, "Removes entries by their IDs.")
              .syntax("key id [id ...]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("xdelex", -5, "Removes entries, with a say in what groups still hold of them.")
              .syntax("key " + REFERENCES + " " + IDS)
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, DELETE)),
          command("xcfgset", -2, "Sets how long and how many idempotent IDs a stream remembers.")
              .syntax("key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("xidmprecord", 5, "Gives an existing entry an idempotent ID.")
              .syntax("key producer idempotent-id id")
              .flags(WRITE, DENYOOM, FAST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("xsetid", -3, "Sets a stream's last ID and its counters.")
              .syntax("key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]")
              .flags(WRITE, DENYOOM, FAST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("xlen", 2, "Counts a stream's entries.")
              .syntax("key")
              .flags(READONLY, FAST)
              .keys(KeySpec.at(1, RO)),
          command("xrange", -4, "Gives the entries between two IDs.")
              .syntax("key start end [COUNT count]")
              .flags(READONLY)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("xrevrange", -4, "Gives the entries between two IDs, newest first.")
              .syntax("key end start [COUNT count]")
              .flags(READONLY)
              .keys(KeySpec.at(1, RO, ACCESS)),
          command("xread", -4, "Gives the entries after an ID in each stream, or waits for some.")
              .syntax("[COUNT count] [BLOCK milliseconds] " + STREAMS)
              .flags(READONLY, BLOCKING)
              .keys(KeySpec.halfAfter("STREAMS", 1, RO, ACCESS))
              .proxy(new Blocking(Timeout.BLOCK_OPTION)),
          command("xreadgroup", -7, "Gives a consumer new entries, or its pending ones again.")
              .syntax(
                  "GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time]"
                      + " [NOACK] "
                      + STREAMS)
              .flags(WRITE, BLOCKING)
              .keys(KeySpec.halfAfter("STREAMS", 4, RO, ACCESS))
              .proxy(new Blocking(Timeout.BLOCK_OPTION)),
          command("xack", -4, "Acknowledges entries, which are then no longer pending.")
              .syntax("key group id [id ...]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("xackdel", -6, "Acknowledges entries and removes them from the stream.")
              .syntax("key group " + REFERENCES + " " + IDS)
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, UPDATE, DELETE)),
          command(
                  "xnack",
                  -7,
                  "Releases pending entries, so that any consumer can claim them at once.")
              .syntax("key group <SILENT | FAIL | FATAL> " + IDS + " [RETRYCOUNT count] [FORCE]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, UPDATE)),
          command("xpending", -3, "Sums up or lists a group's pending entries.")
              .syntax("key group [[IDLE min-idle-time] start end count [consumer]]")
              .flags(READONLY)
              .keys(KeySpec.at(1, RO, ACCESS))
              .tips(VARIES),
          command("xclaim", -6, "Gives pending entries to another consumer.")
              .syntax(
                  "key group consumer min-idle-time id [id ...] [IDLE ms]"
                      + " [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID]"
                      + " [LASTID id]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, UPDATE))
              .tips(VARIES),
          command("xautoclaim", -6, "Finds pending entries that are idle, and claims them.")
              .syntax("key group consumer min-idle-time start [COUNT count] [JUSTID]")
              .flags(WRITE, FAST)
              .keys(KeySpec.at(1, RW, DELETE))
              .tips(VARIES),
          CommandSpec.command("xgroup", -2, "Manages a stream's consumer groups."),
          command("xgroup|create", -5, "Creates a group that reads on from an ID.")
              .syntax("key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]")
              .flags(WRITE, DENYOOM)
              .keys(KeySpec.at(2, RW, INSERT)),
          command("xgroup|setid", -5, "Sets the ID from which a group reads on.")
              .syntax("key group <id | $> [ENTRIESREAD entries-read]")
              .flags(WRITE)
              .keys(KeySpec.at(2, RW, UPDATE)),
          command("xgroup|destroy", 4, "Removes a group with its consumers and pending entries.")
              .syntax("key group")
              .flags(WRITE)
              .keys(KeySpec.at(2, RW, DELETE)),
          command("xgroup|createconsumer", 5, "Adds a consumer to a group.")
              .syntax("key group consumer")
              .flags(WRITE, DENYOOM)
              .keys(KeySpec.at(2, RW, INSERT)),
          command("xgroup|delconsumer", 5, "Removes a consumer with its pending entries.")
              .syntax("key group consumer")
              .flags(WRITE)
              .keys(KeySpec.at(2, RW, DELETE)),
          command("xgroup|help", 2, "Lists the subcommands.")
              .flags(LOADING, STALE)
              .proxy(STATELESS),
          CommandSpec.command("xinfo", -2, "Describes a stream."),
          command("xinfo|stream", -3, "Describes a stream; with FULL, also all that it holds.")
              .syntax("key [FULL [COUNT count]]")
              .flags(READONLY)
              .keys(KeySpec.at(2, RO, ACCESS)),
          command("xinfo|groups", 3, "Lists a stream's groups, and how far each has read.")
              .syntax("key")
              .flags(READONLY)
              .keys(KeySpec.at(2, RO, ACCESS)),
          command("xinfo|consumers", 4, "Lists a group's consumers.")
              .syntax("key group")
              .flags(READONLY)
              .keys(KeySpec.at(2, RO, ACCESS))
              .tips(VARIES),
          command("xinfo|help", 2, "Lists the subcommands.")
              .flags(LOADING, STALE)
              .proxy(STATELESS));

  private StreamSpecs() {}

  private static CommandSpec.Builder command(String name, int arity, String summary) {
    return CommandSpec.command(name, arity, summary).categories(STREAM);
  }
}
