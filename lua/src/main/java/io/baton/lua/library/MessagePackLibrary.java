package io.baton.lua.library;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.ArrayList;
import java.util.List;

/** {@code cmsgpack}. */
final class MessagePackLibrary {
  private MessagePackLibrary() {}

  static Table create(Heap heap) {
    Table library = new Table(heap);
    library.put("_NAME", new Str("cmsgpack"));
    library.put("_VERSION", new Str("lua-cmsgpack 0.4.0"));
    library.define("pack", MessagePackLibrary::pack);
    library.define("unpack", call -> unpack(call, 0, 0));
    library.define("unpack_one", call -> unpack(call, 1, (int) call.integer(2, 0)));
    library.define(
        "unpack_limit", call -> unpack(call, (int) call.integer(2), (int) call.integer(3, 0)));
    return library;
  }

  private static void pack(Invocation call) {
    call.check(call.count() > 0, 0, "MessagePack pack needs input.");
    MessagePackWriter writer = new MessagePackWriter(call.heap());
    for (int i = 1; i <= call.count(); i++) {
      writer.write(call.get(i), 0);
    }
    call.result(writer.out.finish());
  }

  /** With a limit or an offset, the first result is the offset of what is left, or -1. */
  private static void unpack(Invocation call, int limit, int offset) {
    String data = call.string(1);
    if (offset < 0 || limit < 0) {
      throw call.error(
          "Invalid request to unpack with offset of "
              + offset
              + " and limit of "
              + data.length()
              + ".");
    }
    if (offset > data.length()) {
      throw call.error(
          "Start offset " + offset + " greater than input length " + data.length() + ".");
    }
    boolean everything = limit == 0 && offset == 0;
    MessagePackReader reader = new MessagePackReader(call, data, offset);
    List<Value> values = new ArrayList<>();
    while (reader.at < data.length() && (everything || values.size() < limit)) {
      if (values.size() == Invocation.MAX_RESULTS) {
        throw call.error(
            "stack overflow (too many return values at once; use unpack_one or unpack_limit"
                + " instead.)");
      }
      values.add(reader.read(0));
    }
    if (!everything) {
      call.result(reader.at == data.length() ? -1 : reader.at);
    }
    values.forEach(call::result);
  }
}
