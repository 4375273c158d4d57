package io.baton.node.eval;

import static java.util.Objects.requireNonNull;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Value;
import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.Replies;
import io.baton.node.call.Session;
import io.baton.node.client.Connection;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Propagation;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.script.LuaText;
import io.baton.node.script.ScriptCaller;
import io.baton.node.script.ScriptMemory;
import io.baton.node.script.Tables;
import io.baton.protocol.Doubles;
import io.baton.protocol.command.CommandTable;
import io.baton.store.scratch.ScratchBytes;
import io.baton.store.shared.RopeSlice;
import org.jspecify.annotations.Nullable;

/** Runs the commands that a script calls, on behalf of the client that sent the script. */
final class ScriptClient implements ScriptCaller {
  /** What a command counts for against a script's slice, in instructions. */
  private static final int COMMAND_FUEL = 100;

  /** Whole numbers up to this size become arguments without an exponent. */
  private static final double MAX_PLAIN_NUMBER = 0x1p62;

  private static final int SHORT_BYTES = 4096;

  private final Dataset dataset;
  private final AclCheck aclCheck;
  private final Dispatcher dispatcher;
  private final Batch batch;
  private final RespBuffer request;
  private final RespBuffer reply;

  /** Holds a request until it has run, and then each string of its reply. Most fit. */
  private final byte[] shortText = new byte[SHORT_BYTES];

  private final Session replicated;

  /** After set_repl. Its effects are its own, so that expiry still reaches everyone. */
  private final Session restricted;

  private Propagation.Reach reach = Propagation.Reach.NEITHER;

  private Session session;
  private @Nullable ScriptGuard guard;

  ScriptClient(
      ScriptMemory memory,
      Dataset dataset,
      CommandTable<Command> commands,
      AclCheck aclCheck,
      Dispatcher dispatcher) {
    this.request = new RespBuffer(memory, dataset);
    this.reply = new RespBuffer(memory, dataset);
    this.dataset = dataset;
    this.aclCheck = aclCheck;
    this.dispatcher = dispatcher;

    this.batch = new Batch(commands, dataset);
    this.replicated = new Session(dataset.databases(), reply.writer(), dataset.propagation());
    this.restricted = new Session(dataset.databases(), reply.writer(), new Propagation());
    this.session = replicated;
    restricted.propagation().beginAtomic();
    restricted.propagation().subscribe(new Restriction());
  }

  void begin(ScriptGuard granted, Database database) {
    guard = granted;
    session = replicated;
    session.select(database.index());
    useResp3(false);
  }

  void end() {
    guard = null;
    request.clear();
    reply.clear();
  }

  boolean usesResp3() {
    return reply.writer().isResp3();
  }

  @Override
  public void useResp3(boolean resp3) {
    reply.writer().useResp3(resp3);
  }

  @Override
  public void replicate(boolean toLog, boolean toReplicas) {
    int database = session.database().index();
    session = toLog && toReplicas ? replicated : restricted;
    reach =
        toLog
            ? Propagation.Reach.LOG
            : toReplicas ? Propagation.Reach.REPLICAS : Propagation.Reach.NEITHER;
    session.select(database);
  }

  @Override
  public Value call(Invocation arguments) {
    Heap heap = arguments.heap();
    String complaint = complaint(arguments);
    if (complaint != null) {
      return Tables.error(heap, "ERR " + complaint);
    }
    Call call = parse(arguments);

    dispatcher.runNested(call, requireNonNull(guard));
    batch.finishedWith(call.request().array());
    heap.spend(COMMAND_FUEL + call.request().end() / Long.SIZE);
    try {
      return ReplyReader.read(heap, reply.end(), shortText);
    } finally {
      reply.clear();
    }
  }

  @Override
  public boolean isPermitted(Invocation arguments) {
    String complaint = complaint(arguments);
    if (complaint != null) {
      throw Tables.failure(arguments, complaint);
    }
    Call call = parse(arguments);
    Command command = call.command();
    if (command == null) {
      throw Tables.failure(arguments, "Invalid command passed to server.acl_check_cmd()");
    }
    return command.spec().accepts(call.count())
        ? aclCheck.check(call, command.spec()) == null
        : Connection.of(call).login().user().hasCommand(command.spec(), call.request());
  }

  private static @Nullable String complaint(Invocation arguments) {
    for (int position = 1; position <= arguments.count(); position++) {
      if (!arguments.get(position).isText()) {
        return "Command arguments must be strings or integers";
      }
    }
    return arguments.count() == 0 ? "Please specify at least one argument for this call" : null;
  }

  private Call parse(Invocation arguments) {
    Replies out = request.writer();
    out.array(arguments.count());
    for (int position = 1; position <= arguments.count(); position++) {
      if (arguments.get(position) instanceof Num number) {
        writeNumber(out, number.value());
      } else {
        out.bulk(LuaText.view(arguments.get(position).text()));
      }
      request.checkFits();
    }
    ScratchBytes encoded = request.end();
    arguments.heap().checkRoomForCopy(encoded.size());
    int length = (int) encoded.size();
    byte[] bytes = length <= SHORT_BYTES ? shortText : new byte[length];
    encoded.copyTo(0, bytes, 0, length);
    request.clear();
    return batch.single(bytes, length, session, requireNonNull(guard).connection());
  }

  /** Lua's own fourteen digits would lose some of the number. */
  private static void writeNumber(Replies out, double number) {
    if (number == Math.rint(number) && Math.abs(number) <= MAX_PLAIN_NUMBER) {
      out.bulk((long) number);
    } else {
      out.bulk(Doubles.format(number));
    }
  }

  private final class Restriction implements Propagation.Reader {
    @Override
    public void read(int database, int slot, RopeSlice command) {
      dataset.propagation().emitRestricted(reach, database, slot, command);
    }

    @Override
    public void readMessage(int database, int slot, RopeSlice command) {
      if (reach == Propagation.Reach.REPLICAS) {
        dataset.propagation().emitMessage(database, slot, command);
      }
    }
  }
}
