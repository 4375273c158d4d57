package io.baton.proxy.warmup;

import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Link;
import java.util.List;

/** One connection of a node that has every slot and no data, and agrees to whatever it is told. */
final class StandInNode implements Link.Listener {
  private static final String VALUE = "v".repeat(100);

  private final Link link;
  private final RespWriter out;

  /** A request is an array of strings, so it reads as a reply does. */
  private final ReplyParser requests = new ReplyParser();

  StandInNode(Link link) {
    this.link = link;
    out = new RespWriter(link::write);
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    requests.feed(bytes, offset, length);
    try {
      for (Reply request; (request = requests.next()) != null; ) {
        answer(request.asList().getFirst().asText());
      }
    } catch (ProtocolException e) {
      link.close();
    }
    out.flush();
    link.flush();
  }

  @Override
  public void closed(String reason) {}

  private void answer(String command) {
    switch (command) {
      case "GET" -> out.bulk(VALUE);
      case "INCR" -> out.integer(1);
      case "INFO" -> out.bulk("cluster_enabled:1\r\n");
      case "CLUSTER" -> describeShards();
      case "ROLE" -> {
        out.array(3);
        out.bulk("master");
        out.integer(0);
        out.array(0);
      }
      default -> out.ok();
    }
  }

  private void describeShards() {
    out.array(1);
    out.map(2);
    out.bulk("slots");
    out.array(2);
    out.integer(0);
    out.integer(KeySlot.COUNT - 1);
    out.bulk("nodes");
    out.array(1);
    out.map(5);
    List.of("id", "stand-in", "endpoint", Ports.HOST, "role", "master", "health", "online", "port")
        .forEach(out::bulk);
    out.integer(link.local().port());
  }
}
