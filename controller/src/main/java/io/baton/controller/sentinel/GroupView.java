package io.baton.controller.sentinel;

import io.baton.protocol.peer.InfoFields;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A group as a sentinel describes it. */
record GroupView(
    String name, long epoch, long timeoutMillis, Member primary, List<Member> replicas) {
  /**
   * One node.
   *
   * @param info the last that it gave
   * @param down whether it has been silent for the failover timeout
   */
  record Member(Endpoint address, InfoFields info, boolean down) {
    boolean isAnnounced() {
      return !info.text("replica_announced").equals("0");
    }
  }

  Map<String, Object> describePrimary(int otherSentinels) {
    Map<String, Object> fields = describe(name, primary, "master");
    fields.put("config-epoch", epoch);
    fields.put("num-slaves", replicas.size());
    fields.put("num-other-sentinels", otherSentinels);
    fields.put("quorum", (otherSentinels + 1) / 2 + 1);
    return fields;
  }

  Map<String, Object> describeReplica(Member replica) {
    Map<String, Object> fields = describe(replica.address.toString(), replica, "slave");
    fields.put("master-link-status", replica.info.isFollowing() && !replica.down ? "ok" : "err");
    fields.put("master-host", primary.address.host());
    fields.put("master-port", primary.address.port());
    fields.put("slave-priority", replica.info.number("slave_priority"));
    fields.put("slave-repl-offset", replica.info.number("master_repl_offset"));
    return fields;
  }

  /** The events, as channel and message, that lead from an earlier view to this one. */
  List<Map.Entry<String, String>> eventsSince(GroupView old) {
    List<Map.Entry<String, String>> events = new ArrayList<>();
    boolean switched = !old.primary.address.equals(primary.address);
    if (switched) {
      events.add(
          Map.entry("+switch-master", name + " " + words(old.primary) + " " + words(primary)));
    } else if (old.primary.down != primary.down) {
      events.add(
          Map.entry(primary.down ? "+sdown" : "-sdown", "master " + name + " " + words(primary)));
    }
    for (Member replica : replicas) {
      String message =
          "slave %s %s @ %s %s".formatted(replica.address, words(replica), name, words(primary));
      Optional<Member> before =
          old.replicas.stream()
              .filter(each -> !switched && each.address.equals(replica.address))
              .findFirst();
      if (before.isEmpty()) {
        events.add(Map.entry("+slave", message));
      }
      if (replica.down != before.map(Member::down).orElse(false)) {
        events.add(Map.entry(replica.down ? "+sdown" : "-sdown", message));
      }
    }
    return events;
  }

  private Map<String, Object> describe(String shownAs, Member member, String role) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", shownAs);
    fields.put("ip", member.address.host());
    fields.put("port", member.address.port());
    fields.put("runid", member.info.text("run_id"));
    fields.put("flags", member.down ? "s_down," + role + ",disconnected" : role);
    fields.put("down-after-milliseconds", timeoutMillis);
    fields.put("role-reported", role);
    return fields;
  }

  private static String words(Member member) {
    return member.address.host() + " " + member.address.port();
  }
}
