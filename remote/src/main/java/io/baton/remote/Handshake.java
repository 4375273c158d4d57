package io.baton.remote;

import java.util.List;

/**
 * The commands that open a {@link Connection}, each in RESP.
 *
 * @param required those that must succeed, such as AUTH and SELECT
 * @param optional those that an older server may refuse, such as CLIENT CAPA
 */
public record Handshake(List<byte[]> required, List<byte[]> optional) {
  public static final Handshake NONE = new Handshake(List.of(), List.of());

  public Handshake {
    required = List.copyOf(required);
    optional = List.copyOf(optional);
  }
}
