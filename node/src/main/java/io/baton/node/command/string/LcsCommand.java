package io.baton.node.command.string;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.command.Options;
import io.baton.node.command.string.CommonSubsequence.Run;
import io.baton.node.config.Settings;
import io.baton.node.data.Database;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import java.util.List;

/** LCS: the longest common subsequence of two strings, its length, or where it lies. */
public final class LcsCommand {
  private final Settings settings;

  public LcsCommand(Settings settings) {
    this.settings = settings;
  }

  public void addTo(Handlers handlers) {
    handlers.add("lcs", this::run);
  }

  private void run(Call call) {
    long rows = length(call, 1) + 1L;
    long columns = length(call, 2) + 1L;
    boolean wantsLength = false;
    boolean wantsRuns = false;
    boolean withRunLengths = false;
    long minRunLength = 0;
    Options options = new Options(call, 3);
    while (options.hasNext()) {
      if (options.take("LEN")) {
        wantsLength = true;
      } else if (options.take("IDX")) {
        wantsRuns = true;
      } else if (options.take("WITHMATCHLEN")) {
        withRunLengths = true;
      } else if (options.take("MINMATCHLEN")) {
        minRunLength = options.nextInteger();
      } else {
        throw CommandException.syntax();
      }
    }
    if (wantsLength && wantsRuns) {
      throw new CommandException(
          "ERR If you want both the length and indexes, please just use IDX.");
    }
    try (CommonSubsequence common = open(call, rows, columns)) {
      common.fillTable();
      if (wantsRuns) {
        replyWithRuns(call.reply(), common, minRunLength, withRunLengths);
      } else if (wantsLength) {
        call.reply().integer(common.length());
      } else {
        call.reply().bulk(common.bytes());
      }
    }
  }

  private static int length(Call call, int position) {
    Entry entry = call.database().read(call.key(position));
    if (entry != null && entry.type() != ValueType.STRING) {
      throw new CommandException("ERR The specified keys must contain string values");
    }
    return Strings.orEmpty(entry).length();
  }

  /** The limit is Valkey's, whose table has an int in each cell. Here it bounds the time. */
  private CommonSubsequence open(Call call, long rows, long columns) {
    Database database = call.database();
    if (rows * columns * Integer.BYTES > settings.maxBulkBytes()) {
      throw new CommandException(
          "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
    }
    boolean firstIsShorter = rows < columns;
    byte[] shorter = Strings.orEmpty(database.find(call.key(firstIsShorter ? 1 : 2))).toArray();
    Bytes longer = Strings.orEmpty(database.find(call.key(firstIsShorter ? 2 : 1)));
    return new CommonSubsequence(database.keyspace().store(), shorter, longer, firstIsShorter);
  }

  private static void replyWithRuns(
      Replies reply, CommonSubsequence common, long minLength, boolean withLengths) {
    List<Run> runs = common.runs().stream().filter(run -> run.length() >= minLength).toList();
    reply.map(2);
    reply.bulk("matches");
    reply.array(runs.size());
    for (Run run : runs) {
      reply.array(withLengths ? 3 : 2);
      replyWithRange(reply, run.startInFirst(), run.length());
      replyWithRange(reply, run.startInSecond(), run.length());
      if (withLengths) {
        reply.integer(run.length());
      }
    }
    reply.bulk("len");
    reply.integer(common.length());
  }

  private static void replyWithRange(Replies reply, long start, int length) {
    reply.array(2);
    reply.integer(start);
    reply.integer(start + length - 1);
  }
}
