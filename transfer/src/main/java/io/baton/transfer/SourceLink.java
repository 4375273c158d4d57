package io.baton.transfer;

import static java.util.Objects.requireNonNullElse;

import io.baton.net.Access;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.Request;
import io.baton.protocol.resp.RequestParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.blocking.ErrorReplyException;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection on which a server takes this program for its replica. */
final class SourceLink implements Closeable {
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(60);

  /** A read gives up this often, so that the caller can acknowledge or stop. */
  private static final int POLL_MILLIS = 100;

  private static final int BUFFER_BYTES = 256 * 1024;
  private static final String END_MARKED = "$EOF:";
  private static final Pattern FULL = Pattern.compile("\\+FULLRESYNC (\\w{40}) (\\d{1,18})");
  private static final Pattern CONTINUE = Pattern.compile("\\+CONTINUE ?(\\w{40})?");

  private final Endpoint node;
  private final Access access;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private final InputBuffer input = new InputBuffer(4 * BUFFER_BYTES);
  private final RequestParser parser = new RequestParser(Integer.MAX_VALUE);
  private long heardNanos = System.nanoTime();
  private Socket socket = new Socket();
  private String replicationId;
  private long offset;

  /** The link broke, or the server cannot feed just now. Another attempt may work. */
  static final class Lost extends IOException {
    Lost(Endpoint node, @Nullable String cause) {
      super("no link to " + node + ": " + cause);
    }
  }

  /** Prepares a link that will ask to go on from a place, or from "?" for a snapshot. */
  SourceLink(Endpoint node, Access access, String replicationId, long offset) {
    this.access = access;
    this.node = node;
    this.replicationId = replicationId;
    this.offset = offset;
  }

  String replicationId() {
    return replicationId;
  }

  /** The end of the last command that {@link #next} gave. */
  long offset() {
    return offset;
  }

  /** Connects, and says whether a snapshot comes first. */
  boolean open(boolean snapshotOnly) throws IOException {
    negotiate(snapshotOnly);
    send("PSYNC", replicationId, replicationId.equals("?") ? "-1" : "" + (offset + 1));
    String answer = line();
    Matcher full = FULL.matcher(answer);
    Matcher partial = CONTINUE.matcher(answer);
    if (full.matches()) {
      replicationId = full.group(1);
      offset = Long.parseLong(full.group(2));
      return true;
    }
    if (partial.matches()) {
      replicationId = requireNonNullElse(partial.group(1), replicationId);
      return false;
    }
    var error = new Reply.Failure(answer.substring(1));
    throw switch (error.code()) {
      case LOADING, NOMASTERLINK -> new Lost(node, error.message());
      default -> new ErrorReplyException(node, "PSYNC", error);
    };
  }

  /** Feeds the snapshot to a reader, and its bytes to a copy. */
  void readSnapshot(RdbReader reader, OutputStream copy) throws IOException {
    String header = line();
    if (!header.startsWith("$")) {
      throw new Lost(node, "instead of a snapshot it sent " + header);
    }
    try {
      while (!reader.finished()) {
        awaitBytes(1);
        int used = reader.feed(input.array(), input.start(), input.size());
        copy.write(input.array(), input.start(), used);
        input.consumeTo(input.start() + used);
      }
    } catch (RdbException e) {
      throw new IOException("the snapshot of " + node + ": " + e.getMessage(), e);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    int markBytes = header.startsWith(END_MARKED) ? header.length() - END_MARKED.length() : 0;
    awaitBytes(markBytes);
    input.consumeTo(input.start() + markBytes);
  }

  /** Takes the next command that has arrived, which is valid until the next call on this link. */
  boolean next(Request request) throws ProtocolException {
    int end = parser.parse(input.array(), input.start(), input.end(), request);
    if (end == RequestParser.INCOMPLETE) {
      return false;
    }
    offset += end - input.start();
    input.consumeTo(end);
    return true;
  }

  /** Waits a moment for more bytes. */
  void receive() throws Lost {
    int count;
    try {
      count = socket.getInputStream().read(buffer);
    } catch (SocketTimeoutException e) {
      if (System.nanoTime() - heardNanos > SILENCE_LIMIT.toNanos()) {
        throw new Lost(node, "it was silent for a minute");
      }
      return;
    } catch (IOException e) {
      throw new Lost(node, e.getMessage());
    }
    if (count < 0) {
      throw new Lost(node, "it closed the connection");
    }
    heardNanos = System.nanoTime();
    input.append(buffer, 0, count);
  }

  void acknowledge() throws Lost {
    send("REPLCONF", "ACK", Long.toString(offset));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** Runs the commands before PSYNC, whose reply and all that follows it are not RESP replies. */
  private void negotiate(boolean snapshotOnly) throws IOException {
    try {
      RespClient client = RespClient.connect(node, SILENCE_LIMIT, access);
      socket = client.socket();
      // An older server refuses some of these, and sends its data all the same.
      client.call("REPLCONF", "capa", "eof", "capa", "psync2", "capa", "baton-keep");
      client.call("REPLCONF", "version", "9.0.0");
      client.call("REPLCONF", "baton-priority", "0");
      if (snapshotOnly) {
        client.call("REPLCONF", "rdb-only", "1");
      } else {
        client.call("REPLCONF", "capa", "baton-moves");
      }
      DatabaseLayout layout = DatabaseLayout.of(client.fields("INFO", "cluster"));
      if (layout.hasWhole()) {
        client.call("REPLCONF", "baton-sharded-databases", Integer.toString(layout.sharded()));
      }
      socket.setSoTimeout(POLL_MILLIS);
    } catch (ErrorReplyException e) {
      throw e;
    } catch (IOException e) {
      throw e.getCause() instanceof ProtocolException
          ? new IOException(node + " does not speak the replication protocol", e)
          : new Lost(node, e.getMessage());
    }
  }

  private void send(String... words) throws Lost {
    try {
      socket.getOutputStream().write(RespWriter.encode(words));
    } catch (IOException e) {
      throw new Lost(node, e.getMessage());
    }
  }

  private String line() throws IOException {
    try {
      String line = input.takeLine();
      while (line == null || line.isEmpty()) {
        receive();
        line = input.takeLine();
      }
      return line;
    } catch (ProtocolException e) {
      throw new IOException(node + " does not speak the replication protocol", e);
    }
  }

  private void awaitBytes(int count) throws Lost {
    while (input.size() < count) {
      receive();
    }
  }
}
