package io.baton.cluster;

import java.util.regex.Pattern;

/**
 * What a node announces for clients and operators, beside the address that other nodes use. An
 * empty text or a port of 0 is not announced.
 */
public record Profile(
    String hostname, String nodename, String clientIpv4, String clientIpv6, int clientPort) {
  public static final Profile NONE = new Profile("", "", "", "", 0);

  /** Leaves out whatever could break a line of the cluster file, a reply or a log. */
  private static final Pattern WORD = Pattern.compile("[\\w.:/-]{0,255}");

  /** Drops what is unfit to show. A peer's odd name is no reason to stop talking to it. */
  public Profile {
    hostname = orEmpty(hostname);
    nodename = orEmpty(nodename);
    clientIpv4 = orEmpty(clientIpv4);
    clientIpv6 = orEmpty(clientIpv6);
  }

  public static boolean fits(String text) {
    return text.isEmpty() || WORD.matcher(text).matches();
  }

  /** Reads what follows the bus port in the cluster file: the hostname, then name=value pairs. */
  static Profile parse(String details) {
    String[] fields = details.split(",", -1);
    String port = value(fields, "client-tcp-port=");
    return new Profile(
        fields.length > 1 ? fields[1] : "",
        value(fields, "nodename="),
        value(fields, "client-ipv4="),
        value(fields, "client-ipv6="),
        port.matches("\\d{1,5}") ? Math.min(Integer.parseInt(port), 0xffff) : 0);
  }

  String forFile() {
    return ","
        + hostname
        + pair("client-tcp-port=", clientPort == 0 ? "" : Integer.toString(clientPort))
        + pair("client-ipv6=", clientIpv6)
        + pair("client-ipv4=", clientIpv4)
        + pair("nodename=", nodename);
  }

  private static String value(String[] fields, String prefix) {
    for (String field : fields) {
      if (field.startsWith(prefix)) {
        return field.substring(prefix.length());
      }
    }
    return "";
  }

  private static String pair(String prefix, String value) {
    return value.isEmpty() ? "" : "," + prefix + value;
  }

  private static String orEmpty(String text) {
    return fits(text) ? text : "";
  }
}
