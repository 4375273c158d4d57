package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import java.util.List;

/**
 * Something to subscribe to.
 *
 * @param prefix of its commands: none for a channel, "p" for a pattern, "s" for a shard channel
 * @param name with one byte in each character
 */
record Topic(String prefix, String name) {
  private static final List<String> EVENT_CHANNELS = List.of("__keyspace@", "__keyevent@");

  boolean isSharded() {
    return prefix.equals("s");
  }

  /** Whether a keyspace notification could be for it. */
  boolean mayGetEvents() {
    String literal = prefix.equals("p") ? name.split("[*?\\[\\\\]", 2)[0] : name;
    boolean open = literal.length() < name.length();
    return !isSharded()
        && EVENT_CHANNELS.stream()
            .anyMatch(start -> literal.startsWith(start) || (open && start.startsWith(literal)));
  }

  /** Whether a pushed message is a keyspace notification. */
  static boolean isEvent(List<Reply> push) {
    return !push.getFirst().asText().equals("smessage")
        && EVENT_CHANNELS.stream().anyMatch(push.get(push.size() - 2).asText()::startsWith);
  }

  byte[] nameBytes() {
    return name.getBytes(ISO_8859_1);
  }

  int slot(ProxyCall call) {
    return isSharded() && call.backend().routes().isClustered()
        ? KeySlot.of(nameBytes())
        : call.channelSlot();
  }

  byte[] request(String verb) {
    return RespWriter.encode(List.of((prefix + verb).getBytes(US_ASCII), nameBytes()));
  }
}
