package io.baton.node.aof;

import io.baton.node.stream.Position;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the notes of a {@link AofEncoder} to the place in the replication stream they reach. */
final class AofPosition {
  static final String PREFIX = "#baton";
  static final int VERSION = 1;

  /** The commands that follow are the stream from an offset on. */
  static final String AT = "at";

  /** The commands that follow are not in the stream. */
  static final String ASIDE = "aside";

  private static final Pattern POSITION =
      Pattern.compile(AT + " ([0-9]{1,18}) ([0-9]{1,5})(?: (\\w{40}))?");

  private enum Commands {
    STREAMED,
    ASIDE,
    /** Another server wrote them, so the data is no longer that of any known place. */
    FOREIGN
  }

  private Commands commands = Commands.FOREIGN;
  private boolean afterNote;
  private boolean moved;
  private @Nullable String history;
  private long offset;
  private int database;

  /** Where the file has led from a place. Null if that is unknown. */
  @Nullable Position from(@Nullable Position start) {
    if (!moved) {
      return start;
    }
    return history == null ? null : new Position(history, offset, database);
  }

  void copy(AofPosition other) {
    moved = other.moved;
    history = other.history;
    offset = other.offset;
    database = other.database;
  }

  void comment(String line) throws ProtocolException {
    if (!line.startsWith(PREFIX)) {
      return;
    }
    String start = PREFIX + VERSION + " ";
    if (!line.startsWith(start)) {
      throw new ProtocolException("a note of a newer Baton");
    }
    String note = line.substring(start.length());
    Matcher position = POSITION.matcher(note);
    if (position.matches()) {
      commands = Commands.STREAMED;
      moved = true;
      offset = Long.parseLong(position.group(1));
      database = Integer.parseInt(position.group(2));
      history = position.group(3) == null ? history : position.group(3);
    } else if (note.equals(ASIDE)) {
      commands = Commands.ASIDE;
    } else {
      throw new ProtocolException("a damaged note");
    }
    afterNote = true;
  }

  /** Baton selects only after a note, and another server selects before its first write. */
  void command(Request request, long bytes) {
    boolean selects = request.is(0, "SELECT");
    if (selects && !afterNote) {
      commands = Commands.FOREIGN;
    }
    if (commands == Commands.FOREIGN) {
      moved = true;
      history = null;
    } else if (commands == Commands.STREAMED && !selects) {
      offset += bytes;
    }
    afterNote = false;
  }
}
