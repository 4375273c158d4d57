package io.baton.node.call;

import static java.util.Objects.requireNonNull;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.KeyName;
import io.baton.node.data.Propagation;
import io.baton.protocol.Numbers;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.Key;
import io.baton.store.Prefetcher;
import io.baton.store.SlotFunction;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Splices;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a command: its arguments, its database, its reply and its effect. The name is argument
 * 0. Calls and the views they give out are reused, so a handler keeps neither past its return.
 */
public final class Call {
  /** What to tell a client, after {@code OOM}, whose call {@link #isTooLarge}. */
  public static final String TOO_LARGE =
      "command not allowed when its arguments do not fit in memory.";

  /** Views of this many arguments are reused; later ones are allocated. */
  private static final int POOLED = Long.SIZE;

  /** About what storing an argument takes, beside its bytes. */
  private static final int ELEMENT_BYTES = 32;

  private final Dataset dataset;
  private final Request request = new Request();
  private final KeyPositions keyPositions = new KeyPositions();
  private final RopeSlice encoded = new RopeSlice();
  private final @Nullable Slice[] slices = new Slice[POOLED];
  private final @Nullable Key[] keys = new Key[POOLED];

  /** A bit for each pooled key that already views this request, and so keeps its hash. */
  private long readyKeys;

  /** Has the request's long values, which the request itself has as empty. */
  private Splices splices = Splices.NONE;

  private boolean tooLarge;
  private boolean mustFinish;
  private @Nullable Session session;
  private @Nullable Caller caller;
  private @Nullable Command command;
  private int slot;

  /** The database that was selected when its keys were given their slots. */
  private @Nullable Database placedIn;

  private SlotFunction slots;
  private boolean crossesSlots;

  Call(Dataset dataset) {
    this.dataset = dataset;
    this.slots = dataset;
  }

  /** The number of arguments, the name included. */
  public int count() {
    return request.count();
  }

  public Slice arg(int position) {
    assert pagedValue(position) == null : "a long value is read with value()";
    Slice slice = position < POOLED ? slices[position] : new Slice();
    if (slice == null) {
      slice = new Slice();
      slices[position] = slice;
    }
    return slice.set(request.array(), request.offset(position), request.length(position));
  }

  /** An argument that may be in pages, if {@link ValueArguments} lists it. */
  public Bytes value(int position) {
    SharedString paged = pagedValue(position);
    return paged != null ? paged : arg(position);
  }

  public Key key(int position) {
    if (position >= POOLED) {
      return view(new Key(), position);
    }
    Key key = keys[position];
    if (key == null) {
      key = new Key();
      keys[position] = key;
    }
    if ((readyKeys & (1L << position)) == 0) {
      readyKeys |= 1L << position;
      view(key, position);
    }
    return key;
  }

  public boolean namesKeys() {
    return slot >= 0 && keyPositions.count() > 0;
  }

  /** How many keys the command's declaration names. */
  public int keyCount() {
    return keyPositions.count();
  }

  public Key keyAt(int index) {
    return key(keyPositions.get(index));
  }

  /** The first key of a command that has one. */
  public Key firstKey() {
    return key(keyPositions.get(0));
  }

  /** Passes on each key that the command's declaration names. */
  public void forEachKey(Consumer<Key> action) {
    for (int i = 0; i < keyPositions.count(); i++) {
      action.accept(key(keyPositions.get(i)));
    }
  }

  /** Whether an argument is this word, in any case. */
  public boolean is(int position, String word) {
    return request.is(position, word);
  }

  public String text(int position) {
    return request.text(position);
  }

  /** The arguments from a position to the end. */
  public List<String> texts(int firstPosition) {
    return IntStream.range(firstPosition, count()).mapToObj(this::text).toList();
  }

  /** A view of the arguments from a position on. It parses each as it is read, and keeps none. */
  public <T> List<T> parseEach(int firstPosition, IntFunction<T> parser) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return parser.apply(firstPosition + Objects.checkIndex(index, size()));
      }

      @Override
      public int size() {
        return count() - firstPosition;
      }
    };
  }

  /**
   * For a handler that keeps an object for each argument: refuses a client's command unless the
   * heap has room for them.
   */
  public void requireHeapPerArgument(int bytes) {
    if (!isReplayed()) {
      dataset.store().requireHeap((long) bytes * count());
    }
  }

  public long integer(int position) {
    return integer(position, CommandException.NOT_AN_INTEGER);
  }

  public long integer(int position, String error) {
    return integer(position, Long.MIN_VALUE, Long.MAX_VALUE, error);
  }

  public long integer(int position, long min, long max, String error) {
    long value;
    try {
      value =
          Numbers.parseLong(request.array(), request.offset(position), request.length(position));
    } catch (NumberFormatException e) {
      throw new CommandException(error);
    }
    if (value < min || value > max) {
      throw new CommandException(error);
    }
    return value;
  }

  public long nonNegativeInteger(int position) {
    return integer(position, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive");
  }

  /** An integer whose sign is an option, so that its magnitude must be a long too. */
  public long negatableInteger(int position) {
    long value = integer(position);
    if (value == Long.MIN_VALUE) {
      throw new CommandException(
          "ERR value is out of range, value must between -9223372036854775807 and"
              + " 9223372036854775807");
    }
    return value;
  }

  public Session session() {
    return requireNonNull(session);
  }

  /** The client that sent the command. A replayed effect has none. */
  public Caller caller() {
    if (caller == null) {
      throw new CommandException("ERR only a client may send this command");
    }
    return caller;
  }

  public Database database() {
    return session().database();
  }

  /** The database whose index is an argument. */
  public Database database(int position) {
    long index = integer(position);
    if (index != (int) index) {
      throw new CommandException(
          "ERR value is out of range, value must between -2147483648 and 2147483647");
    }
    return session().database(index);
  }

  /** Whether the command is another node's effect, and not a client's request. */
  public boolean isReplayed() {
    return caller == null || caller.isImporting();
  }

  /** Whether its user may have it read keys that it does not name. */
  public boolean mayReadEveryKey() {
    return caller == null || caller.mayReadEveryKeyWith(this);
  }

  public Replies reply() {
    return session().replies();
  }

  /** The Unix time in milliseconds. It does not change during a command. */
  public long now() {
    return dataset.expiry().now();
  }

  /**
   * For a write of several steps, before the first: refuses it unless there is room for its
   * arguments, and then lets no limit stop it. Should the system itself refuse memory, the handler
   * must replicate the steps that it has taken.
   */
  public void reserveMemory() {
    if (caller != null) {
      boolean adds = requireNonNull(command).spec().has(CommandFlag.DENYOOM);
      long bytes = request.end() - request.start() + (long) ELEMENT_BYTES * count();
      dataset.store().reserve(adds ? bytes : 0);
    }
  }

  /** The same, for a handler that cannot say how far it got. Every copy then needs a full sync. */
  public void reserveMemoryToFinish() {
    reserveMemory();
    mustFinish = true;
  }

  /** Whether running out of memory may have left a change that was not replicated. */
  public boolean mustFinish() {
    return mustFinish;
  }

  /** Says that a key of the selected database has just changed. Every write does, for each key. */
  public void changed(Key key, Event event) {
    database().changed(key, event);
  }

  /** False inside a transaction or a script, where a blocking command answers at once. */
  public boolean mayBlock() {
    return caller != null && !session().propagation().isInAtomic();
  }

  /**
   * Leaves the command unanswered, and runs its handler again whenever there may be something for
   * it. If the time runs out, or the command {@linkplain #mayBlock may not block}, the reply is
   * nil.
   */
  public void block(Wait wait) {
    block(wait, arguments());
  }

  /** The same, but later runs get these arguments, as when XREAD has resolved {@code $}. */
  public void block(Wait wait, List<byte[]> arguments) {
    if (mayBlock()) {
      caller().block(this, wait, RespWriter.encode(arguments));
    } else {
      reply().nilArray();
    }
  }

  /** A copy of every argument, the name included. */
  public List<byte[]> arguments() {
    return IntStream.range(0, count()).mapToObj(position -> value(position).toArray()).toList();
  }

  /** Says that the command changed data, and that running it again has the same effect. */
  public void replicate() {
    replicateUpTo(count());
  }

  /** Passes the command on to replicas, though it changed no data. */
  public void replicateMessage() {
    if (!request.isRenamed()) {
      session().propagation().emitMessage(database().index(), slot, encoded());
    } else {
      rebuiltUpTo(count()).emitAsMessage();
    }
  }

  /** Like {@link #replicate}, for a change that concerns no key. */
  public void replicateOutsideSlots() {
    slot = Propagation.NO_SLOT;
    replicate();
    slot = Propagation.ALL_SLOTS;
  }

  /** Like {@link #replicate}, for a command that may have got only as far as this position. */
  public void replicateUpTo(int end) {
    if (end == count() && !request.isRenamed()) {
      session().propagation().emit(database().index(), slot, encoded());
    } else {
      rebuiltUpTo(end).emit();
    }
  }

  /** Under its declared name, so that no replica or file depends on how this node renames it. */
  private Propagation.Builder rebuiltUpTo(int end) {
    Propagation.Builder effect = replicateAs(text(0));
    for (int position = 1; position < end; position++) {
      effect.add(value(position));
    }
    return effect;
  }

  /** Says that the command changed data, and begins another command that has the same effect. */
  public Propagation.Builder replicateAs(String name) {
    return session().propagation().begin(database().index(), slot, name);
  }

  public Request request() {
    return request;
  }

  /** The whole request as RESP. */
  public RopeSlice encoded() {
    return encoded.set(request.array(), request.start(), request.end(), splices);
  }

  /** The request's length, for statistics. */
  public int requestBytes() {
    return splices.isEmpty()
        ? request.end() - request.start()
        : (int) Math.min(encoded().totalBytes(), Integer.MAX_VALUE);
  }

  /** Whether an argument did not fit in memory. The call must then be refused, unread. */
  public boolean isTooLarge() {
    return tooLarge;
  }

  /** Null if the request names no known command. */
  public @Nullable Command command() {
    return command;
  }

  /** The slot of its first key or of its whole database, or else {@link Propagation#ALL_SLOTS}. */
  public int slot() {
    return slot;
  }

  /** A copy of each key that the command names. */
  public List<KeyName> keyNames() {
    if (slot == Propagation.ALL_SLOTS) {
      return List.of();
    }
    return IntStream.range(0, keyPositions.count())
        .mapToObj(i -> new KeyName(database().index(), key(keyPositions.get(i))))
        .toList();
  }

  public boolean crossesSlots() {
    return crossesSlots;
  }

  /** Finds the command and the keys of the request just parsed, and asks for the keys' memory. */
  void prepare(
      CommandTable<Command> table,
      Session session,
      @Nullable Caller caller,
      Prefetcher prefetcher,
      Splices longArguments) {
    this.session = session;
    this.caller = caller;
    findCommand(table);
    mustFinish = false;
    splices = longArguments;
    tooLarge = !longArguments.isEmpty() && !keepOnlyValuesInPages(table);
    if (!placeKeys() || command == null) {
      return;
    }
    for (int i = 0; i < keyPositions.count(); i++) {
      prefetcher.add(session.database().keyspace(), key(keyPositions.get(i)));
    }

    MemberArguments members = command.members();
    int end = splices.isEmpty() ? Math.min(count(), POOLED) : 0;
    for (int at = members.first(); at < end && prefetcher.addMember(arg(at)); ) {
      at += members.step();
    }
  }

  private void findCommand(CommandTable<Command> table) {
    command =
        count() == 0 ? null : caller == null ? table.findReplayed(request) : table.find(request);
  }

  /** A SELECT earlier in its batch may have changed the slots of its keys. */
  void followSelection() {
    if (!database().equals(placedIn)) {
      var _ = placeKeys();
    }
  }

  /** Finds its keys and their slots. Returns false for a request that cannot run. */
  private boolean placeKeys() {
    Database database = database();
    placedIn = database;
    slots = database;
    readyKeys = 0;
    slot = Propagation.ALL_SLOTS;
    crossesSlots = false;
    if (command == null || tooLarge || !command.spec().accepts(count())) {
      return false;
    }
    CommandSpec spec = command.spec();
    if (database.isWhole() && spec.usesSelectedDatabase()) {
      slot = database.slot();
    } else if (database.isWhole()) {
      slots = dataset;
    }
    spec.findKeys(request, keyPositions);
    for (int i = 0; i < keyPositions.count(); i++) {
      Key key = key(keyPositions.get(i));
      if (i == 0) {
        slot = key.slot();
      }
      crossesSlots |= key.slot() != slot;
    }
    if (!spec.namesKeys()) {
      keyPositions.clear();
    }
    return true;
  }

  /** Lets go of the request's buffer. The views are emptied, since the prefetcher has some. */
  void release() {
    request.clear();
    encoded.set(request.array(), 0, 0, Splices.NONE);
    splices = Splices.NONE;
    for (int i = 0; i < POOLED; i++) {
      Slice slice = slices[i];
      Key key = keys[i];
      if (slice != null) {
        slice.set(request.array(), 0, 0);
      }
      if (key != null) {
        key.set(request.array(), 0, 0, 0);
      }
    }
  }

  private @Nullable SharedString pagedValue(int position) {
    return splices.isEmpty() || request.length(position) > 0
        ? null
        : splices.at(request.offset(position));
  }

  /** Copies the request to the heap if any other argument is long. Returns whether that fits. */
  private boolean keepOnlyValuesInPages(CommandTable<Command> table) {
    boolean onlyValues = true;
    for (int position = 0; position < count(); position++) {
      SharedString paged = pagedValue(position);
      if (paged != null && paged.length() == 0) {
        return false;
      }
      onlyValues &=
          paged == null
              || (command != null && ValueArguments.include(command.spec(), position, request));
    }
    if (onlyValues) {
      return true;
    }
    long bytes = encoded().totalBytes();
    if (bytes > ByteSink.MAX_SIZE || !dataset.memory().fitsOnHeap(bytes)) {
      return false;
    }
    request.set(encoded().toArray());
    splices = Splices.NONE;
    findCommand(table);
    return true;
  }

  private Key view(Key key, int position) {
    int offset = request.offset(position);
    int length = request.length(position);
    return key.set(request.array(), offset, length, slots.slotOf(request.array(), offset, length));
  }
}
