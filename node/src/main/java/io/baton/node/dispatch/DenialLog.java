package io.baton.node.dispatch;

import io.baton.node.Node;
import io.baton.node.access.Denial;
import io.baton.node.client.ClientLine;
import io.baton.node.client.Connection;
import io.baton.node.config.SecurityDirectives;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** What ACL LOG shows. Like denials that come close together share an entry. */
public final class DenialLog {
  private static final long GROUPING_MILLIS = 60_000;
  private static final int MAX_TEXT_BYTES = 1024;

  private final Node node;
  private final SequencedMap<Subject, Entry> entries = new LinkedHashMap<>();
  private long nextId;

  /** What was denied, and to whom. */
  public record Subject(
      Denial.Reason reason, AclCheck.Context context, String object, String user) {}

  /** The times are Unix milliseconds, and the client is the latest one. */
  public record Entry(
      long id,
      Subject subject,
      long count,
      String client,
      long createdMillis,
      long updatedMillis) {}

  DenialLog(Node node) {
    this.node = node;
  }

  /** The latest first. */
  public List<Entry> latest(long count) {
    return entries.sequencedValues().reversed().stream().limit(count).toList();
  }

  public void clear() {
    entries.clear();
  }

  void add(Denial denial, AclCheck.Context context, String user, Connection client) {
    node.stats().count(denial.reason().counter);
    long now = node.environment().clock().wallMillis();
    var subject =
        new Subject(denial.reason(), context, shortened(denial.object()), shortened(user));
    String line = new ClientLine(node, client).text(now).strip();
    Entry old = entries.remove(subject);
    entries.put(
        subject,
        old == null || now - old.updatedMillis > GROUPING_MILLIS
            ? new Entry(nextId++, subject, 1, line, now, now)
            : new Entry(old.id, subject, old.count + 1, line, old.createdMillis, now));
    while (entries.size() > node.settings().get(SecurityDirectives.ACLLOG_MAX_LEN)) {
      entries.pollFirstEntry();
    }
  }

  private static String shortened(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT_BYTES));
  }
}
