package io.baton.server.warmup;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;

/**
 * A client that sends a node commands, singly and in pipelines, so that some are held or redirected
 * when slots or the lead change hands. It runs on the loop, and does not look at the replies.
 */
final class Audience implements Link.Listener {
  static final String VALUE = "v".repeat(100);

  private static final int KEYS = 64;
  private static final int PIPELINE_EVERY = 24;

  /** A node may meet its first script only when a move brings it. */
  private static final String SCRIPT =
      "if redis.call('EXISTS', KEYS[1]) == 1 then return {redis.call('SET', KEYS[1], ARGV[1])} end";

  private final Link link;
  private int turn;
  private int lastTurn;

  Audience(Stage stage, Endpoint node) {
    link = stage.credentials().presentedBy(stage.loop().dialer()).dial(node, this);
    link.send(RespWriter.encode("CLIENT", "CAPA", "redirect"));
  }

  static String key(int number) {
    return "key:" + number;
  }

  /** Sends so many times, each time that replies arrive. */
  void attend(int turns) {
    lastTurn = turn + turns;
    send();
  }

  boolean isDone() {
    return turn >= lastTurn;
  }

  private void send() {
    // Half of the keys are in a slot that every rehearsed move takes.
    String key = turn++ % 4 < 2 ? key(turn % KEYS) : Rehearsal.MOVING_TAG + turn % KEYS;
    if (turn % PIPELINE_EVERY == 0) {
      write("SET", key, VALUE, "EX", "1000");
      write("INCR", key + ":counter");
      write("EVAL", SCRIPT, "1", key, VALUE);
      write("PING");
    }
    if (turn % 2 == 0) {
      write("GET", key);
    } else {
      write("SET", key, VALUE);
    }
    link.flush();
  }

  private void write(String... words) {
    byte[] request = RespWriter.encode(words);
    link.write(request, 0, request.length);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    if (turn < lastTurn) {
      send();
    }
  }

  @Override
  public void closed(String reason) {}
}
