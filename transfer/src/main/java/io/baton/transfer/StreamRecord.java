package io.baton.transfer;

import io.baton.protocol.resp.Request;
import java.util.Locale;

/** What an entry of a replication stream or an append-only file means to an import. */
enum StreamRecord {
  /** An empty line or a comment. */
  ANNOTATION,
  SELECT,
  /** A heartbeat, or with an argument one of Baton's own records. */
  PING,
  /** MULTI or EXEC. An import applies a transaction's commands one by one. */
  TRANSACTION_BOUNDARY,
  /** A change to the script cache, which is not imported. */
  SCRIPT_CACHE,
  /** Changes no data and is never in a file: a published message or a request for an ACK. */
  LINK_ONLY,
  /** Keys are entering or leaving the source's shard. */
  SLOT_MOVE,
  FLUSHALL,
  FLUSHDB,
  FUNCTION,
  /** Anything else, which the command table must know. */
  COMMAND;

  static StreamRecord of(Request request) {
    if (request.count() == 0 || request.text(0).startsWith("#")) {
      return ANNOTATION;
    }
    return switch (request.text(0).toUpperCase(Locale.ROOT)) {
      case "SELECT" -> SELECT;
      case "PING" -> PING;
      case "MULTI", "EXEC" -> TRANSACTION_BOUNDARY;
      case "SCRIPT" -> SCRIPT_CACHE;
      case "REPLCONF", "PUBLISH", "SPUBLISH" -> LINK_ONLY;
      case "CLUSTER", "RESTORE-ASKING", "TRIMSLOTS" -> SLOT_MOVE;
      case "FLUSHALL" -> FLUSHALL;
      case "FLUSHDB" -> FLUSHDB;
      case "FUNCTION" -> FUNCTION;
      default -> COMMAND;
    };
  }
}
