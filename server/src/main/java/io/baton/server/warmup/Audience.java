package io.baton.server.warmup;

import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;

/**
 * A client that keeps sending a node commands, singly and in pipelines, so that some are held or
 * redirected whenever slots or the lead change hands. It ignores the replies, and runs on the loop.
 */
final class Audience implements Link.Listener {
  private static final int KEYS = 64;
  private static final int PIPELINE_EVERY = 8;

  /** A node may meet its first script only when a move brings it. */
  private static final String SCRIPT =
      "if redis.call('EXISTS', KEYS[1]) == 1 then return {redis.call('SET', KEYS[1], ARGV[1])} end";

  static final String VALUE = "v".repeat(100);

  private final Stage stage;
  private final Link link;
  private int turn;

  private Audience(Stage stage, Endpoint node) {
    this.stage = stage;
    link = stage.credentials().presentedBy(stage.loop().dialer()).dial(node, this);
    link.send(RespWriter.encode("CLIENT", "CAPA", "redirect"));
  }

  static void attend(Stage stage, Actor actor) {
    stage.loop().execute(() -> new Audience(stage, actor.endpoint()).send());
  }

  static String key(int number) {
    return "key:" + number;
  }

  private void send() {
    String key = key(turn++ % KEYS);
    if (turn % PIPELINE_EVERY == 0) {
      write("SET", key, VALUE, "EX", "1000");
      write("INCR", "counter:" + key);
      write("EVAL", SCRIPT, "1", key, VALUE);
      write("PING");
    }
    if (turn % 2 == 0) {
      write("GET", key);
    } else {
      write("SET", key, VALUE);
    }
    link.flush();
    stage.loop().schedule(Stage.SPEED, this::send);
  }

  private void write(String... words) {
    byte[] request = RespWriter.encode(words);
    link.write(request, 0, request.length);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {}

  @Override
  public void closed(String reason) {}
}
