package io.baton.protocol.command;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.Doubles;
import io.baton.protocol.resp.Request;
import java.math.BigDecimal;

/**
 * What the proxy does with a command. A declaration that names no policy gets {@link #BY_KEY} if it
 * has keys, and is otherwise refused.
 */
public sealed interface ProxyPolicy {
  ProxyPolicy BY_KEY = new ByKey(true);

  /** For a read that needs a node's own state, such as a cursor or a cached script. */
  ProxyPolicy BY_KEY_ON_PRIMARY = new ByKey(false);

  /** For a question about the server, whose answer from one node stands for all. */
  ProxyPolicy ANY_NODE = new AnyNode(InMulti.IF_STANDALONE);

  /** For a command that means the same on every node and connection. */
  ProxyPolicy STATELESS = new AnyNode(InMulti.ALWAYS);

  /** For a command on the client's own connection, whose state the proxy keeps. */
  ProxyPolicy OWN_CONNECTION = new Emulated(InMulti.NEVER);

  ProxyPolicy REFUSED_FOR_ONE_NODE = new Refused("it is about one node, so send it to that node");
  ProxyPolicy REFUSED_FOR_SHARING =
      new Refused("clients share the proxy's connections to the nodes");
  ProxyPolicy REFUSED_FOR_CLUSTER =
      new Refused("it stands in for a server that has cluster support disabled");

  /** When a command may be part of a transaction, which runs on one shared connection. */
  enum InMulti {
    ALWAYS,
    /** In a cluster it would need shards other than the transaction's. */
    IF_STANDALONE,
    NEVER
  }

  /** How the replies of several nodes become one. */
  enum Merge {
    FIRST,
    SUM,
    /** Joins lists. The values of a split command keep the order of their keys. */
    CONCATENATE,
    /** Picks any that is not nil. */
    RANDOM,
    MIN_BY_ELEMENT,
    SUM_BY_ELEMENT
  }

  /** Where a blocking command has its timeout. */
  enum Timeout {
    /** Seconds, as the first argument. */
    FIRST,
    /** Seconds, as the last argument. */
    LAST,
    /** Milliseconds, after the option BLOCK. Without that the command does not block. */
    BLOCK_OPTION;

    /** The position of the timeout in a request, or -1 if it has none. */
    public int position(Request request) {
      return switch (this) {
        case FIRST -> 1;
        case LAST -> request.count() - 1;
        case BLOCK_OPTION -> blockOption(request);
      };
    }

    /** It is 0 or less for a timeout that is endless or malformed. */
    public long millis(byte[] timeout) {
      return (long) (Doubles.parseRounding(timeout, 0, timeout.length) * Math.pow(10, decimals()));
    }

    /** What is left of a timeout after some time. That is never 0, which would be for ever. */
    public byte[] less(byte[] timeout, long waitedMillis) {
      long millis = millis(timeout);
      return millis <= 0
          ? timeout
          : BigDecimal.valueOf(Math.max(1, millis - waitedMillis), decimals())
              .toPlainString()
              .getBytes(US_ASCII);
    }

    private int decimals() {
      return this == BLOCK_OPTION ? 0 : 3;
    }

    private static int blockOption(Request request) {
      int found = -1;
      for (int at = 1;
          at < request.count() - 1 && !request.is(at, "STREAMS");
          at += request.is(at, "GROUP") ? 3 : request.is(at, "NOACK") ? 1 : 2) {
        found = request.is(at, "BLOCK") ? at + 1 : found;
      }
      return found;
    }
  }

  /** Goes to the shard of its keys, which must share a slot. */
  record ByKey(boolean replicaMayServe) implements ProxyPolicy {}

  /** Goes to one primary, and changes nothing there. */
  record AnyNode(InMulti inMulti) implements ProxyPolicy {}

  /** Its keys are independent, so those of each slot go as a command of their own. */
  record Split(Merge merge) implements ProxyPolicy {}

  /** Waits on a private connection to the shard of its keys. */
  record Blocking(Timeout timeout) implements ProxyPolicy {}

  /** Goes to every primary. */
  record AllShards(Merge merge) implements ProxyPolicy {}

  /** Goes to every primary, and again if slots have moved meanwhile. */
  record AllKeys(Merge merge) implements ProxyPolicy {}

  /** The proxy has a handler for this very command, and does not start without one. */
  record Emulated(InMulti inMulti) implements ProxyPolicy {}

  /** Gets an error with this reason. */
  record Refused(String reason) implements ProxyPolicy {}
}
