package io.baton.cluster.model;

import java.util.regex.Pattern;

/**
 * What a node announces for clients and operators, beside the address that other nodes use. An
 * empty text or a port of 0 is not announced.
 *
 * @param otherPort its TLS port if other nodes use its plain one, and the other way round
 */
public record Profile(
    String hostname,
    String nodename,
    String clientIpv4,
    String clientIpv6,
    int clientPort,
    int clientTlsPort,
    int otherPort) {
  public static final Profile NONE = new Profile("", "", "", "", 0, 0, 0);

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
  public static Profile parse(String details) {
    String[] fields = details.split(",", -1);
    return new Profile(
        fields.length > 1 ? fields[1] : "",
        value(fields, "nodename="),
        value(fields, "client-ipv4="),
        value(fields, "client-ipv6="),
        port(fields, "client-tcp-port="),
        port(fields, "client-tls-port="),
        port(fields, "other-port="));
  }

  public String forFile() {
    return ","
        + hostname
        + pair("client-tcp-port=", clientPort)
        + pair("client-tls-port=", clientTlsPort)
        + pair("other-port=", otherPort)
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

  private static int port(String[] fields, String prefix) {
    String port = value(fields, prefix);
    return port.matches("\\d{1,5}") ? Math.min(Integer.parseInt(port), 0xffff) : 0;
  }

  private static String pair(String prefix, int port) {
    return port == 0 ? "" : pair(prefix, Integer.toString(port));
  }

  private static String pair(String prefix, String value) {
    return value.isEmpty() ? "" : "," + prefix + value;
  }

  private static String orEmpty(String text) {
    return fits(text) ? text : "";
  }
}
