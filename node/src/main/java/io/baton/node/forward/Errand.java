package io.baton.node.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.node.client.Output;
import io.baton.node.client.Transaction;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.ProxyPolicy;
import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.RespWriter;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A command, or a whole transaction, as it is sent to the primary. */
final class Errand {
  /** What the primary answers to a command that it has not run, because it no longer leads. */
  private static final List<String> REFUSALS =
      List.of(
          "-REDIRECT ",
          "-READONLY ",
          "-" + Connection.DEMOTED,
          "-ERR WAIT cannot be used with replica",
          "-ERR WAITAOF cannot be used with replica");

  /** They would change the link and not the client's session. */
  private static final Pattern SESSION_COMMANDS =
      Pattern.compile("auth|hello|monitor|readonly|readwrite|[ps]?(un)?subscribe|client\\|.*");

  /** The client's own request. Of a transaction, that is EXEC. */
  final byte[] request;

  final boolean isTransaction;
  final boolean blocks;
  final boolean watches;
  final boolean runsScript;
  final boolean isMuted;

  /** The database that a transaction ends in, or -1 if it selects none. */
  int selects = -1;

  private final byte[] commands;
  private int repliesOwed = 1;

  Errand(Call call, Forwarding node) {
    Connection client = Connection.of(call);
    CommandSpec spec = specOf(call);
    Transaction transaction = client.transaction();
    long bytes = call.encoded().totalBytes() + (transaction == null ? 0 : transaction.bytes());
    if (bytes > Integer.MAX_VALUE / 2 || !node.dataset.memory().fitsOnHeap(2 * bytes)) {
      throw new CommandException(ErrorCode.OOM.message(Call.TOO_LARGE));
    }
    request = call.encoded().toArray();
    isTransaction = transaction != null;
    blocks = blocks(call);
    watches = spec.name().equals("watch");
    runsScript = spec.categories().contains(AclCategory.SCRIPTING);
    isMuted = client.output().replyMode() != Output.ReplyMode.ON;
    commands = transaction == null ? request : body(transaction, client, node);
  }

  static boolean blocks(Call call) {
    return specOf(call).name().startsWith("wait")
        || (specOf(call).proxy() instanceof ProxyPolicy.Blocking(var timeout)
            && timeout.position(call.request()) > 0);
  }

  /**
   * A request that waits only for the rest of its time, if it is one that waits.
   *
   * @param ids what replaces the IDs of an XREAD, or nothing
   */
  static byte[] resumed(Call call, byte[] request, long waitedMillis, List<String> ids) {
    if (!blocks(call)) {
      return request;
    }
    List<byte[]> arguments = new ArrayList<>(call.arguments());
    if (specOf(call).proxy() instanceof ProxyPolicy.Blocking(var timeout)) {
      int position = timeout.position(call.request());
      arguments.set(position, timeout.less(arguments.get(position), waitedMillis));
    } else {
      // WAIT and WAITAOF end with milliseconds.
      arguments.add(ProxyPolicy.Timeout.BLOCK_OPTION.less(arguments.removeLast(), waitedMillis));
    }
    for (int i = 0; ids.size() == call.keyCount() && i < ids.size(); i++) {
      arguments.set(arguments.size() - ids.size() + i, ids.get(i).getBytes(ISO_8859_1));
    }
    return RespWriter.encode(arguments);
  }

  /** What follows the address in a REDIRECT. */
  static List<String> idsIn(byte[] bytes, int offset, int length) {
    List<String> words =
        List.of(new String(bytes, offset, length, ISO_8859_1).strip().split(" ", -1));
    return words.getFirst().equals("-REDIRECT") ? words.subList(2, words.size()) : List.of();
  }

  static boolean isRefusal(byte[] bytes, int offset, int length) {
    return bytes[offset] == '-'
        && REFUSALS.stream().anyMatch(new String(bytes, offset, length, ISO_8859_1)::startsWith);
  }

  byte[] commands() {
    return commands;
  }

  /** Counts a reply, and says whether it is the one for the client. */
  boolean isLastReply() {
    return --repliesOwed == 0;
  }

  private byte[] body(Transaction transaction, Connection client, Forwarding node) {
    var all = new ByteArrayOutputStream();

    transaction.forEach(
        node.transactionBatch(),
        client,
        queued -> {
          String name = specOf(queued).name();
          if (SESSION_COMMANDS.matcher(name).matches()) {
            throw new CommandException(
                "ERR this node has handed over, and cannot pass on '"
                    + name
                    + "' in a transaction");
          }
          int database = selects < 0 ? client.session().database().index() : selects;
          if (client.user().check(specOf(queued), queued.request(), database) != null) {
            throw new CommandException(
                "NOPERM the rights for '" + name + "' were taken away after it was queued");
          }
          if (name.equals("select")) {
            selects = queued.database(1).index();
          }
          queued.encoded().writeTo(all::write);
        });
    all.writeBytes(request);
    repliesOwed += transaction.size();
    return all.toByteArray();
  }

  private static CommandSpec specOf(Call call) {
    return requireNonNull(call.command()).spec();
  }
}
