package io.baton.protocol.peer;

import io.baton.runtime.Endpoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fields of an INFO reply. One that is missing counts as empty, or as 0. */
public record InfoFields(Map<String, String> fields) {
  private static final long MAX_STARTING_SECONDS = 30;
  private static final Pattern NUMBER = Pattern.compile("(?:keys=)?(\\d{1,18})");

  public static InfoFields parse(String text) {
    Map<String, String> fields = new LinkedHashMap<>();
    text.lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return new InfoFields(fields);
  }

  public String text(String name) {
    return fields.getOrDefault(name, "");
  }

  /** The number that a field begins with. For a database, that is its keys. */
  public long number(String name) {
    Matcher number = NUMBER.matcher(text(name));
    return number.lookingAt() ? Long.parseLong(number.group(1)) : 0;
  }

  /** The databases that have keys, in their order. */
  public List<Integer> databases() {
    return fields.keySet().stream()
        .filter(name -> name.matches("db[0-9]{1,5}"))
        .map(name -> Integer.valueOf(name.substring(2)))
        .toList();
  }

  /** How many keys all databases have. */
  public long keys() {
    return databases().stream().mapToLong(index -> number("db" + index)).sum();
  }

  /** The replicas that a primary lists, with their run IDs, which only Baton replicas give. */
  public Map<Endpoint, String> replicas() {
    Map<Endpoint, String> replicas = new LinkedHashMap<>();
    for (int i = 0; fields.containsKey("slave" + i); i++) {
      InfoFields replica = parse(text("slave" + i).replace(',', '\n').replace('=', ':'));
      replicas.put(
          new Endpoint(replica.text("ip"), (int) replica.number("port")), replica.text("run_id"));
    }
    return replicas;
  }

  public boolean isPrimary() {
    return text("role").equals("master");
  }

  /** The node that a replica is set to follow. */
  public Optional<Endpoint> primary() {
    return number("master_port") == 0
        ? Optional.empty()
        : Optional.of(new Endpoint(text("master_host"), (int) number("master_port")));
  }

  /** Whether a replica has its primary's data and follows its stream. */
  public boolean isFollowing() {
    return text("master_link_status").equals("up");
  }

  /** Whether it also is, in synchronous mode, a member of the in-sync set. */
  public boolean isInSync() {
    return isFollowing() && !text("sync_state").equals("out_of_sync");
  }

  /** What is wrong with a synchronous primary, as a sentence about it. */
  public Optional<String> describeSyncProblem(Object node) {
    if (!text("sync_error").isEmpty()) {
      return Optional.of(node + " does not serve: " + text("sync_error"));
    }
    return text("sync_state").equals("alone")
        ? Optional.of(node + " has no in-sync replica, so its writes are on no other node")
        : Optional.empty();
  }

  /** Why a primary refuses writes, as a sentence about it. */
  public Optional<String> describeWriteError(Object node) {
    return Optional.of(text("write_error"))
        .filter(error -> !error.isEmpty())
        .map(error -> node + " refuses writes: " + error.replaceFirst("\\.$", ""));
  }

  /** What keeps a node that is not ready from being so, as a sentence about it. */
  public String describeUnready(Object node) {
    return node + " is not ready: " + text("readiness");
  }

  /**
   * Whether a node is not ready and so new that it is worth waiting for. Only Baton says whether it
   * is ready. The bound keeps a node that stays unready from holding up the changes that mend it.
   */
  public boolean isStarting() {
    return text("ready").equals("0") && number("uptime_in_seconds") < MAX_STARTING_SECONDS;
  }

  /**
   * Whether it has keys that no primary is known to have too. It takes two sections: replication
   * and keyspace.
   */
  public boolean hasOwnData() {
    return keys() > 0 && !isFollowing();
  }
}
