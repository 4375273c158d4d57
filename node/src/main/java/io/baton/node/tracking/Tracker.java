package io.baton.node.tracking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.node.access.User;
import io.baton.node.call.Caller;
import io.baton.node.data.Audiences;
import io.baton.protocol.resp.RespWriter;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One client's choices in CLIENT TRACKING. Keys and prefixes have one byte in each character. */
public final class Tracker {
  /** Which keys the client hears about. */
  public enum Mode {
    /** Those it has read. */
    DEFAULT,
    /** Those it has read just after CLIENT CACHING yes. */
    OPTIN,
    /** Those it has read, except just after CLIENT CACHING no. */
    OPTOUT,
    /** All that start with one of its prefixes. */
    BCAST
  }

  /**
   * What CLIENT TRACKING ON asks for.
   *
   * @param redirect the ID of the client that gets the messages, or 0 for the tracker's own
   * @param noLoop whether its own writes go unreported
   */
  public record Choices(Mode mode, long redirect, boolean noLoop) {}

  final TrackingClient client;
  final Set<String> prefixes = new LinkedHashSet<>();
  private final LongFunction<@Nullable TrackingClient> clients;
  private Choices choices;
  private boolean exception;
  private boolean redirectBroken;

  Tracker(TrackingClient client, LongFunction<@Nullable TrackingClient> clients, Choices choices) {
    this.client = client;
    this.clients = clients;
    this.choices = choices;
  }

  /** What it takes to track a prefix. */
  public static long bytesFor(String prefix) {
    return Audiences.ENTRY_BYTES + (long) prefix.length();
  }

  public Choices choices() {
    return choices;
  }

  public List<String> prefixes() {
    return List.copyOf(prefixes);
  }

  /** Whether CLIENT CACHING has turned the mode's rule round for the next command. */
  public boolean hasException() {
    return exception;
  }

  public void setException(boolean exception) {
    this.exception = exception;
  }

  public boolean isRedirectBroken() {
    return redirectBroken;
  }

  void choose(Choices next) {
    choices = next;
    redirectBroken = false;
  }

  boolean cachesThisRead() {
    return switch (choices.mode) {
      case DEFAULT -> true;
      case OPTIN -> exception;
      case OPTOUT -> !exception;
      case BCAST -> false;
    };
  }

  boolean hearsOfWriteBy(@Nullable Caller writer) {
    return !(choices.noLoop && client.equals(writer));
  }

  /** Leaves out the keys that its user may not read, and so cannot have cached. */
  List<String> readable(List<String> keys) {
    User user = client.user();
    return user.mayReadEveryKey()
        ? keys
        : keys.stream().filter(key -> user.mayReadKey(key.getBytes(ISO_8859_1))).toList();
  }

  /** Null stands for every key. */
  void invalidate(@Nullable Collection<String> keys) {
    TrackingClient receiver = choices.redirect == 0 ? client : clients.apply(choices.redirect);
    if (receiver == null) {
      reportBrokenRedirect();
    } else if (receiver.session().replies().isResp3()
        || (choices.redirect != 0 && receiver.subscriptions().size() > 0)) {
      receiver.push(out -> writeInvalidation(out, keys));
    }
  }

  private void reportBrokenRedirect() {
    redirectBroken = true;
    if (client.session().replies().isResp3()) {
      client.push(
          out -> {
            out.push(2);
            out.bulk("tracking-redir-broken");
            out.integer(choices.redirect);
          });
    }
  }

  private static void writeInvalidation(RespWriter out, @Nullable Collection<String> keys) {
    if (out.isResp3()) {
      out.push(2);
      out.bulk("invalidate");
    } else {
      out.push(3);
      out.bulk("message");
      out.bulk("__redis__:invalidate");
    }
    if (keys == null) {
      out.nil();
    } else {
      out.array(keys.size());
      keys.forEach(key -> out.bulk(key.getBytes(ISO_8859_1)));
    }
  }
}
