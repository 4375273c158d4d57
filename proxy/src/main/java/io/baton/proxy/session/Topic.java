package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.topology.SlotMap;
import java.util.List;

/**
 * Something to subscribe to.
 *
 * @param prefix of its commands: none for a channel, "p" for a pattern, "s" for a shard channel
 * @param name with one byte in each character
 */
record Topic(String prefix, String name) {
  boolean isSharded() {
    return prefix.equals("s");
  }

  byte[] nameBytes() {
    return name.getBytes(ISO_8859_1);
  }

  /** Plain channels all go through one node, so that their messages keep one order. */
  int slot(SlotMap routes) {
    return isSharded() && routes.isClustered() ? KeySlot.of(nameBytes()) : 0;
  }

  byte[] request(String verb) {
    return RespWriter.encode(List.of((prefix + verb).getBytes(US_ASCII), nameBytes()));
  }
}
