package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.resp.ProtocolException;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.RopeSlice;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * Follows the notes that give the time and the checksums of an increment. Each write ends in the
 * CRC-32C of the bytes since the last checksum or since the start of the last time note, whichever
 * is later. Baton notes the time whenever it begins to write to a file, so what another server has
 * appended meanwhile is under no checksum.
 */
final class Checksums {
  static final String TIME = "#time ";
  static final String SUM = "#crc32c ";

  private static final Pattern TIME_NOTE = Pattern.compile(TIME + "([0-9]{1,18})\r\n");
  private static final Pattern SUM_NOTE = Pattern.compile(SUM + "([0-9a-f]{8})\r\n");

  private final CRC32C crc = new CRC32C();
  private final RopeSink covering = this::cover;
  private long coveredBytes;
  private long notedMillis;
  private boolean endsUnchecked;

  static byte[] timeNote(long wallMillis) {
    return (TIME + wallMillis + "\r\n").getBytes(US_ASCII);
  }

  static byte[] sumNote(CRC32C crc) {
    return (SUM + HexFormat.of().toHexDigits((int) crc.getValue()) + "\r\n").getBytes(US_ASCII);
  }

  /** The latest time that was noted, or 0. */
  long notedMillis() {
    return notedMillis;
  }

  /** Whether commands follow the last checksum, as when another server wrote last. */
  boolean endsUnchecked() {
    return endsUnchecked;
  }

  void command(RopeSlice command) {
    endsUnchecked = true;
    command.writeTo(covering);
  }

  void comment(byte[] bytes, int from, int to) throws ProtocolException {
    String line = new String(bytes, from, to - from, US_ASCII);
    if (line.startsWith(SUM)) {
      if (HexFormat.fromHexDigitsToLong(field(SUM_NOTE, line)) != crc.getValue()) {
        throw new ProtocolException(
            "a checksum that does not match the " + coveredBytes + " bytes before it,");
      }
      endsUnchecked = false;
      restart();
      return;
    }
    if (line.startsWith(TIME)) {
      notedMillis = Math.max(notedMillis, Long.parseLong(field(TIME_NOTE, line)));
      restart();
    }
    cover(bytes, from, to - from);
  }

  private static String field(Pattern note, String line) throws ProtocolException {
    Matcher matcher = note.matcher(line);
    if (!matcher.matches()) {
      throw new ProtocolException("a note that is damaged, or does not end in CRLF,");
    }
    return matcher.group(1);
  }

  private void cover(byte[] bytes, int from, int length) {
    crc.update(bytes, from, length);
    coveredBytes += length;
  }

  private void restart() {
    crc.reset();
    coveredBytes = 0;
  }
}
