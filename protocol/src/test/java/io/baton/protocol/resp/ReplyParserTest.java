package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ReplyParserTest {
  @Property(seed = "1", tries = 200)
  void readsWhatTheWriterWroteHoweverItIsCut(
      @ForAll long number,
      @ForAll @IntRange(max = 70_000) int length,
      @ForAll boolean resp3,
      @ForAll @IntRange(min = 1, max = 50) int step)
      throws ProtocolException {
    byte[] value = "v".repeat(length).getBytes(UTF_8);
    byte[] wire =
        write(
            writer -> {
              writer.useResp3(resp3);
              writer.map(1);
              writer.bulk(value);
              writer.array(3);
              writer.integer(number);
              writer.nil();
              writer.set(0);
              writer.verbatim("text");
              writer.ok();
            });

    Reply inner =
        new Reply.Aggregate(
            '*',
            List.of(
                new Reply.Int(number),
                new Reply.Nil(),
                new Reply.Aggregate(resp3 ? '~' : '*', List.of())));
    assertThat(parse(wire, step))
        .containsExactly(
            new Reply.Aggregate(resp3 ? '%' : '*', List.of(new Reply.Bulk(value), inner)),
            resp3 ? new Reply.Scalar('=', "text") : new Reply.Bulk("text".getBytes(UTF_8)),
            new Reply.Status("OK"));
  }

  @Test
  void quotedInputCannotForgeAnotherReply() throws ProtocolException {
    assertThat(parse(write(writer -> writer.error("ERR a\r\n+OK")), 1))
        .containsExactly(new Reply.Failure("ERR a  +OK"));
  }

  @Test
  void refusesEndlessNesting() {
    assertThatThrownBy(() -> parse("*1\r\n".repeat(1000).getBytes(UTF_8), 100))
        .hasMessageContaining("too deep");
  }

  private static byte[] write(Consumer<RespWriter> content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    RespWriter writer = new RespWriter(bytes::write);
    content.accept(writer);
    writer.flush();
    return bytes.toByteArray();
  }

  private static List<Reply> parse(byte[] wire, int step) throws ProtocolException {
    ReplyParser parser = new ReplyParser();
    List<Reply> replies = new ArrayList<>();
    for (int at = 0; at < wire.length; at += step) {
      parser.feed(wire, at, Math.min(step, wire.length - at));
      for (Reply reply = parser.next(); reply != null; reply = parser.next()) {
        replies.add(reply);
      }
    }
    return replies;
  }
}
