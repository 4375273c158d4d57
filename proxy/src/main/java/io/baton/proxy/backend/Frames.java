package io.baton.proxy.backend;

import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Turns whole frames into replies and back, off the fast path. */
public final class Frames {
  private Frames() {}

  /** A frame that is no RESP reads as an error. */
  public static Reply parse(byte[] bytes, int offset, int length) {
    try {
      return ReplyParser.parseFrame(bytes, offset, length);
    } catch (ProtocolException e) {
      return new Reply.Failure("ERR a node's reply is not RESP: " + e.getMessage());
    }
  }

  public static byte[] of(boolean resp3, Consumer<RespWriter> content) {
    var bytes = new ByteArrayOutputStream();
    var writer = new RespWriter(bytes::write);
    writer.useResp3(resp3);
    content.accept(writer);
    writer.flush();
    return bytes.toByteArray();
  }

  /** Writes a reply made of strings, integers, errors, nils and lists. */
  public static void write(RespWriter out, Reply reply) {
    switch (reply) {
      case Reply.Bulk bulk -> out.bulk(bulk.bytes());
      case Reply.Int(long value) -> out.integer(value);
      case Reply.Status(String text) -> out.status(text);
      case Reply.Failure(String message) -> out.error(message);
      case Reply.Nil _ -> out.nil();
      case Reply.Scalar(char _, String text) -> out.verbatim(text);
      case Reply.Aggregate(char type, List<Reply> elements) -> {
        if (type == '>') {
          out.push(elements.size());
        } else {
          out.array(elements.size());
        }
        elements.forEach(element -> write(out, element));
      }
    }
  }

  /** The fields of INFO, or none for an error. */
  public static InfoFields info(Reply info) {
    boolean isText = info instanceof Reply.Bulk || info instanceof Reply.Scalar;
    return InfoFields.parse(isText ? info.asText() : "");
  }
}
