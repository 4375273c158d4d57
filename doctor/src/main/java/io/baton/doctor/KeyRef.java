package io.baton.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.Words;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.Reply;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A key in a database. */
record KeyRef(int database, Reply.Bulk name) {
  private static final int MAX_SHOWN_BYTES = 120;

  /** Reads the first two fields of a row of KEYSTATS. */
  static KeyRef ofRow(List<Reply> row) {
    return new KeyRef((int) row.get(0).asLong(), (Reply.Bulk) row.get(1));
  }

  int slotIn(DatabaseLayout layout) {
    return layout.slotOf(database, name.bytes());
  }

  /** The part of the name that decides its slot, with its braces, if there is one. */
  Optional<String> hashTag() {
    String text = new String(name.bytes(), ISO_8859_1);
    int open = text.indexOf('{');
    int close = open < 0 ? -1 : text.indexOf('}', open);
    return close > open + 1
        ? Optional.of(quote(Arrays.copyOfRange(name.bytes(), open, close + 1)))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return quote(name.bytes()) + (database == 0 ? "" : " in database " + database);
  }

  private static String quote(byte[] bytes) {
    return Words.quote(bytes, MAX_SHOWN_BYTES);
  }
}
