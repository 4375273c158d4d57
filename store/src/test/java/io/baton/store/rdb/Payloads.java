package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;

final class Payloads {
  private Payloads() {}

  /** A type and a value, with the footer that DUMP gives them. */
  static byte[] of(byte[] body, int version) {
    ByteSink payload = new ByteSink();
    payload.put(body);
    payload.putLittleEndian(version, Short.BYTES);
    Crc64 crc = new Crc64();
    crc.update(payload.array(), 0, payload.size());
    payload.putLittleEndian(crc.value(), Long.BYTES);
    return payload.toArray();
  }
}
