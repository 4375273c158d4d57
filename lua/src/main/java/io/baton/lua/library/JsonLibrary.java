package io.baton.lua.library;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.JsonNull;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import java.util.List;
import java.util.Locale;

/** {@code cjson}, and the settings of one copy of it. They last from one script to the next. */
final class JsonLibrary {
  private static final int MAX_PRECISION = 14;
  private static final List<String> SWITCH = List.of("off", "on");

  /** What becomes of NaN and infinity. The order is that of the words that select them. */
  enum InvalidNumbers {
    OFF,
    ON,
    NULL
  }

  int encodeMaxDepth = 1000;
  int decodeMaxDepth = 1000;
  int precision = MAX_PRECISION;
  InvalidNumbers encodeInvalidNumbers = InvalidNumbers.OFF;
  boolean decodeInvalidNumbers = true;

  /** A list is too sparse if its last index is above {@code safe}, and ratio times its items. */
  int sparseRatio = 2;

  int sparseSafe = 10;
  boolean sparseAsObject;

  /** No script can tell whether a buffer is kept, but it may read the setting back. */
  private boolean keepBuffer = true;

  private JsonLibrary() {}

  static Table create(Heap heap) {
    return new JsonLibrary().fill(new Table(heap));
  }

  private Table fill(Table library) {
    library.put("_NAME", new Str("cjson"));
    library.put("_VERSION", new Str("2.1.0"));
    library.put("null", JsonNull.INSTANCE);
    library.define("new", call -> call.result(create(call.heap())));
    library.define("encode", call -> new JsonEncoder(this, call.heap()).start(single(call)));
    library.define("decode", call -> call.result(new JsonDecoder(this, single(call)).decode()));
    library.define("encode_max_depth", call -> encodeMaxDepth = depth(call, encodeMaxDepth));
    library.define("decode_max_depth", call -> decodeMaxDepth = depth(call, decodeMaxDepth));
    library.define(
        "encode_number_precision",
        call -> precision = integer(call, 1, precision, 1, MAX_PRECISION));
    library.define("encode_keep_buffer", call -> keepBuffer = flag(call, keepBuffer));
    library.define(
        "decode_invalid_numbers", call -> decodeInvalidNumbers = flag(call, decodeInvalidNumbers));
    library.define("encode_invalid_numbers", this::encodeInvalidNumbers);
    library.define("encode_sparse_array", this::encodeSparseArray);
    return library;
  }

  private static Invocation single(Invocation call) {
    call.check(call.count() == 1, 1, "expected 1 argument");
    return call;
  }

  private void encodeInvalidNumbers(Invocation call) {
    int chosen = choice(call, List.of("off", "on", "null"), encodeInvalidNumbers.name());
    encodeInvalidNumbers = InvalidNumbers.values()[chosen];
  }

  private void encodeSparseArray(Invocation call) {
    sparseAsObject = flag(call, sparseAsObject);
    sparseRatio = integer(call, 2, sparseRatio, 0, Integer.MAX_VALUE);
    sparseSafe = integer(call, 3, sparseSafe, 0, Integer.MAX_VALUE);
  }

  private static int depth(Invocation call, int current) {
    return integer(call, 1, current, 1, Integer.MAX_VALUE);
  }

  /** Reads a setting's new value, if one is given, and also answers it to the script. */
  private static int integer(Invocation call, int position, int current, int least, int most) {
    long value = call.integer(position, current);
    call.check(
        value >= least && value <= most, 1, "expected integer between " + least + " and " + most);
    call.result((double) value);
    return (int) value;
  }

  private static boolean flag(Invocation call, boolean current) {
    return choice(call, SWITCH, current ? "on" : "off") == 1;
  }

  /** The first two words may also be given, and are answered, as false and true. */
  private static int choice(Invocation call, List<String> words, String current) {
    String word =
        call.get(1) instanceof Bool given
            ? SWITCH.get(given.isTrue() ? 1 : 0)
            : call.string(1, current.toLowerCase(Locale.ROOT));
    int chosen = words.indexOf(word);
    call.check(chosen >= 0, 1, "invalid option '" + word + "'");
    call.result(chosen < SWITCH.size() ? Bool.of(chosen == 1) : new Str(word));
    return chosen;
  }
}
