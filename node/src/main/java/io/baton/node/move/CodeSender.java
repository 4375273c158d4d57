package io.baton.node.move;

import io.baton.node.script.Library;
import io.baton.node.script.ScriptFeed;
import io.baton.node.script.Scripting;
import io.baton.store.rdb.LibraryDump;
import java.util.List;
import java.util.function.BiConsumer;

/** Sends a move's target the source's scripts and libraries, so that they precede ownership. */
final class CodeSender {
  private final Scripting scripting;
  private final BiConsumer<FrameType, byte[]> link;
  private final ScriptFeed scripts;
  private List<Library> sentLibraries = List.of();

  CodeSender(Scripting scripting, BiConsumer<FrameType, byte[]> link) {
    this.scripting = scripting;
    this.link = link;
    this.scripts = new ScriptFeed(scripting.cache(), false);
  }

  /** Sends a bounded part of what the target lacks, and says whether there was any. */
  boolean step() {
    List<Library> libraries = scripting.functions().libraries();
    if (!libraries.equals(sentLibraries)) {
      sentLibraries = libraries;
      link.accept(FrameType.LIBRARIES, LibraryDump.serialize(scripting.functions().codes()));
      return true;
    }
    if (scripts.hasNext()) {
      link.accept(FrameType.SCRIPTS, scripts.next());
      return true;
    }
    return false;
  }

  long sentScriptSerial() {
    return scripts.serial();
  }

  void catchUp() {
    boolean sent;
    do {
      sent = step();
    } while (sent);
  }
}
