package io.baton.cli.local;

import java.util.List;

/**
 * One line of CLUSTER NODES.
 *
 * @param primaryId the ID of the node that it replicates, or "-"
 * @param slots its ranges as the server wrote them, such as "0-99 200"
 */
public record Member(
    String id, int port, List<String> flags, String primaryId, boolean connected, String slots) {

  static Member parse(String line) {
    String[] fields = line.strip().split(" ", 9);
    String address = fields[1].substring(0, fields[1].indexOf('@'));
    return new Member(
        fields[0],
        Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)),
        List.of(fields[2].split(",", -1)),
        fields[3],
        fields[7].equals("connected"),
        fields.length > 8 ? fields[8] : "");
  }

  public boolean isReplica() {
    return flags.contains("slave");
  }

  boolean isHealthy() {
    return connected && flags.stream().noneMatch(List.of("handshake", "fail", "fail?")::contains);
  }

  /** What all nodes must agree on about this one. */
  String role() {
    return id + " " + primaryId + " " + slots;
  }
}
