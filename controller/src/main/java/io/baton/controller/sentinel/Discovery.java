package io.baton.controller.sentinel;

import io.baton.protocol.resp.RespWriter;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The command SENTINEL. */
record Discovery(Sentinel sentinel) {
  void run(SentinelClient client, List<String> arguments) {
    RespWriter out = client.out;
    String subcommand = arguments.getFirst().toLowerCase(Locale.ROOT);
    String name = arguments.getLast();
    switch (subcommand + " " + (arguments.size() - 1)) {
      case "get-master-addr-by-name 1", "get-primary-addr-by-name 1" ->
          client.replyWith(
              sentinel.look(name),
              group -> group.ifPresentOrElse(found -> address(out, found), out::nilArray));
      case "masters 0", "primaries 0" ->
          client.replyWith(
              sentinel.lookAtAll(), all -> list(out, all.stream().map(this::describe).toList()));
      case "master 1", "primary 1" -> about(client, name, group -> fields(out, describe(group)));
      case "replicas 1", "slaves 1" ->
          about(
              client,
              name,
              group ->
                  list(
                      out,
                      group.replicas().stream()
                          .filter(GroupView.Member::isAnnounced)
                          .map(group::describeReplica)
                          .toList()));
      case "sentinels 1" -> about(client, name, _ -> list(out, others()));
      case "myid 0" -> out.bulk(sentinel.host().id());
      case "failover 1" -> failOver(client, name);
      default ->
          out.error(
              "ERR unknown subcommand or wrong number of arguments for 'sentinel|"
                  + subcommand
                  + "'; groups are managed with `baton cluster`");
    }
  }

  private void about(SentinelClient client, String name, Consumer<GroupView> reply) {
    client.replyWith(
        sentinel.look(name), group -> group.ifPresentOrElse(reply, () -> unknown(client)));
  }

  private void failOver(SentinelClient client, String name) {
    Sentinel.Rights rights = sentinel.rights();
    if (!client.hasLoggedIn
        && !(rights.trustsOwnMachine()
            && InetAddress.ofLiteral(client.remote().host()).isLoopbackAddress())) {
      client.out.error(
          "NOPERM SENTINEL FAILOVER needs a password here; give the controller"
              + " --sentinel-password-file");
    } else if (!sentinel.names().contains(name)) {
      unknown(client);
    } else {
      client.replyWith(
          sentinel
              .look(name)
              .thenCompose(
                  group ->
                      sentinel.host().switchOver(name, group.orElseThrow().primary().address())),
          _ -> client.out.ok());
    }
  }

  private static void unknown(SentinelClient client) {
    client.out.error("ERR No such master with that name");
  }

  private Map<String, Object> describe(GroupView group) {
    return group.describePrimary(sentinel.host().otherSentinels().size());
  }

  private List<Map<String, Object>> others() {
    List<Map<String, Object>> all = new ArrayList<>();
    sentinel
        .host()
        .otherSentinels()
        .forEach(
            (id, address) ->
                all.add(
                    new TreeMap<>(
                        Map.of(
                            "name",
                            id,
                            "runid",
                            id,
                            "ip",
                            address.host(),
                            "port",
                            address.port(),
                            "flags",
                            "sentinel"))));
    return all;
  }

  private static void address(RespWriter out, GroupView group) {
    out.array(2);
    out.bulk(group.primary().address().host());
    out.bulk(group.primary().address().port());
  }

  private static void list(RespWriter out, List<Map<String, Object>> all) {
    out.array(all.size());
    all.forEach(each -> fields(out, each));
  }

  private static void fields(RespWriter out, Map<String, Object> fields) {
    out.map(fields.size());
    fields.forEach(
        (name, value) -> {
          out.bulk(name);
          out.bulk(value.toString());
        });
  }
}
