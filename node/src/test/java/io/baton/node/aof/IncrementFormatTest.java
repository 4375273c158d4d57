package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Clock;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Splices;
import io.baton.store.shared.Spool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the transcript writes, as the parser reads it: whole, cut short and damaged. */
class IncrementFormatTest {
  private static final String HISTORY = "a".repeat(40);

  private final ByteSink file = new ByteSink();
  private final AofEncoder transcript = new AofEncoder(new StoppedClock(), new Store(1, 2));
  private long offset;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyPrefixIsATornTail(long seed) throws Exception {
    byte[] whole = randomFile(seed);
    String all = read(whole);
    for (int length = 0; length < whole.length; length++) {
      assertThat(all).startsWith(read(Arrays.copyOf(whole, length)));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void noChangedByteChangesACommandUnnoticed(long seed) throws Exception {
    byte[] whole = randomFile(seed);
    String all = read(whole);
    for (int at = 0; at < whole.length; at++) {
      for (int value : new int[] {whole[at] ^ 1, '9', '#', '*', '\n', '\r', 0}) {
        byte[] damaged = whole.clone();
        damaged[at] = (byte) value;
        try {
          assertThat(read(damaged)).as("byte %d set to %d", at, value).isEqualTo(all);
        } catch (ProtocolException noticed) {
          assertThat(noticed).hasMessageContaining(" at byte ");
        }
      }
    }
  }

  @Test
  void anOpenTransactionIsNotWritten() throws Exception {
    add("SET", "before", "1");
    transcript.setInTransaction(true);
    add("MULTI");
    add("SET", "inside", "1");
    write();
    assertThat(new String(file.toArray(), ISO_8859_1)).contains("before").doesNotContain("MULTI");

    transcript.setInTransaction(false);
    add("EXEC");
    write();
    assertThat(read(file.toArray())).contains("before", "inside", "EXEC");
  }

  @Test
  void whatAnotherServerAppendedIsUnderNoChecksum() throws Exception {
    add("SET", "first", "1");
    write();
    file.put(RespWriter.encode("SET", "foreign", "1"));
    transcript.beginFile();
    add("SET", "last", "1");
    write();

    assertThat(read(file.toArray())).contains("first", "foreign", "last");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*3\n$3\nSET\n$1\nk\n$1\nv\n",
        "*3\r\n$3\nSET\n$1\nk\n",
        "*3\r\n$x",
        "*words",
        "*1\r\n$4\r\nPING\n"
      })
  void onlyTheStartOfAValidCommandIsATornTail(String content) {
    assertThatThrownBy(() -> read(content.getBytes(ISO_8859_1)))
        .isInstanceOf(ProtocolException.class)
        .hasMessageEndingWith("at byte 0");
  }

  private byte[] randomFile(long seed) {
    var random = new SplittableRandom(seed);
    for (int turn = 0; turn < 4; turn++) {
      boolean transaction = random.nextBoolean();
      if (transaction) {
        add("MULTI");
      }
      for (int i = random.nextInt(1, 3); i > 0; i--) {
        add("SET", "key" + i, "1".repeat(random.nextInt(120)));
      }
      if (transaction) {
        add("EXEC");
      }
      write();
    }
    return file.toArray();
  }

  private void add(String... command) {
    byte[] bytes = RespWriter.encode(command);
    transcript.streamed(HISTORY, offset, 0, RopeSlice.of(bytes));
    offset += bytes.length;
  }

  private void write() {
    Spool sealed = transcript.seal();
    sealed.writeTo(file::put);
    sealed.clear();
  }

  /** The commands that a node would replay. */
  private static String read(byte[] bytes) throws ProtocolException, RdbException {
    List<String> passedOn = new ArrayList<>();
    var parser =
        new LogParser(
            new LogParser.Contents() {
              @Override
              public RdbReader snapshot() throws ProtocolException {
                throw new ProtocolException("a snapshot at byte 0");
              }

              @Override
              public void snapshotEnded() {}

              @Override
              public void commands(
                  byte[] commands, int from, int to, Splices splices, long fileOffset) {
                passedOn.add(new String(commands, from, to - from, ISO_8859_1));
              }
            });
    parser.feed(bytes, bytes.length);
    parser.end();
    return String.join("", passedOn).replaceAll("#[^\n]*\n", "").strip();
  }

  private static final class StoppedClock implements Clock {
    @Override
    public long wallMillis() {
      return 1_800_000_000_000L;
    }

    @Override
    public long nanos() {
      return 0;
    }
  }
}
