package io.baton.node.dispatch;

import io.baton.node.access.Denial;
import io.baton.node.client.ClientLine;
import io.baton.node.client.Connection;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.node.stats.Stats;
import io.baton.runtime.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** What ACL LOG shows. Like denials that come close together share an entry. */
public final class DenialLog {
  private static final long GROUPING_MILLIS = 60_000;
  private static final int MAX_TEXT_BYTES = 1024;

  private final Settings settings;
  private final Clock clock;
  private final Stats stats;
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

  public DenialLog(Settings settings, Clock clock, Stats stats) {
    this.settings = settings;
    this.clock = clock;
    this.stats = stats;
  }

  /** The latest first. */
  public List<Entry> latest(long count) {
    return entries.sequencedValues().reversed().stream().limit(count).toList();
  }

  public void clear() {
    entries.clear();
  }

  void add(Denial denial, AclCheck.Context context, String user, Connection client) {
    stats.count(denial.reason().counter);
    long now = clock.wallMillis();
    var subject =
        new Subject(denial.reason(), context, shortened(denial.object()), shortened(user));
    String line = new ClientLine(client).text(now).strip();
    Entry old = entries.remove(subject);
    entries.put(
        subject,
        old == null || now - old.updatedMillis > GROUPING_MILLIS
            ? new Entry(nextId++, subject, 1, line, now, now)
            : new Entry(old.id, subject, old.count + 1, line, old.createdMillis, now));
    while (entries.size() > settings.get(SecurityDirectives.ACLLOG_MAX_LEN)) {
      entries.pollFirstEntry();
    }
  }

  private static String shortened(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT_BYTES));
  }
}
