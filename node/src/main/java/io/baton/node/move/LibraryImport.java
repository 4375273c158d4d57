package io.baton.node.move;

import io.baton.node.call.CommandException;
import io.baton.node.data.Dataset;
import io.baton.node.data.Propagation;
import io.baton.node.script.Functions;
import io.baton.node.script.Library;
import io.baton.node.script.LuaText;
import io.baton.node.script.Scripting;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.LibraryDump;
import io.baton.store.rdb.RdbException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives a move's target the libraries that it lacks. One of its own is never replaced, and FCALL
 * must not change its meaning with a move, so a library that differs between the two fails the job.
 */
final class LibraryImport {
  private final Scripting scripting;
  private final Dataset dataset;

  /** The code of each library that this job has brought, by name. It may replace these. */
  private final Map<String, String> brought = new HashMap<>();

  private List<String> sourceCodes = List.of();

  LibraryImport(Scripting scripting, Dataset dataset) {
    this.scripting = scripting;
    this.dataset = dataset;
  }

  /** Takes the source's libraries as they now are. */
  void receive(byte[] bytes, int offset, int length) throws ProtocolException {
    try {
      sourceCodes = LibraryDump.parse(bytes, offset, length).stream().map(LuaText::of).toList();
    } catch (RdbException e) {
      throw new ProtocolException("the source's libraries are damaged: " + e.getMessage());
    }
  }

  /** Loads, here and on the replicas, those of the source's libraries that are missing. */
  void adopt() throws ProtocolException {
    List<String> missing = new ArrayList<>();
    Functions functions = scripting.functions();
    try {
      for (String code : sourceCodes) {
        String name = Functions.nameOf(code);
        Library own = functions.library(name);
        if (own == null || !own.code().equals(code)) {
          requireReplaceable(own);
          missing.add(code);
        }
      }
      if (missing.isEmpty()) {
        return;
      }
      functions.load(missing, true);
    } catch (CommandException e) {
      throw new ProtocolException("the target cannot load the source's libraries: " + e.reply());
    }
    missing.forEach(code -> brought.put(Functions.nameOf(code), code));
    dataset
        .propagation()
        .begin(0, Propagation.NO_SLOT, "FUNCTION")
        .add("RESTORE")
        .add(Slice.of(LibraryDump.serialize(missing.stream().map(LuaText::bytes).toList())))
        .add("REPLACE")
        .emit();
  }

  private void requireReplaceable(@Nullable Library own) throws ProtocolException {
    if (own != null && !own.code().equals(brought.get(own.name()))) {
      throw new ProtocolException(
          "the target has another library named "
              + own.name()
              + ": load the same code on both, or delete one");
    }
  }
}
