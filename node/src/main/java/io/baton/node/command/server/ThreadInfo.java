package io.baton.node.command.server;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.ThreadFacts;
import io.baton.node.stats.Rate;
import io.baton.node.stats.Stats;
import io.baton.runtime.Clock;

/** INFO's fields on the node's thread. It is active for as long as it uses a processor. */
public final class ThreadInfo {
  private final Settings settings;
  private final Clock clock;
  private final Stats stats;

  /** Asking the system is too dear for every tick, so these go back to an earlier INFO. */
  private final Rate turns = new Rate();

  private final Rate activeMicros = new Rate();

  public ThreadInfo(Settings settings, Clock clock, Stats stats) {
    this.settings = settings;
    this.clock = clock;
    this.stats = stats;
  }

  void server(InfoText text) {
    text.add("io_threads_active", settings.get(Directives.IO_THREADS) > 1);
  }

  void stats(InfoText text) {
    ThreadFacts thread = text.thread();
    turns.sample(clock.millis(), thread.turns());
    activeMicros.sample(clock.millis(), thread.activeMicros());
    text.add("io_threaded_reads_processed", thread.relayedReads())
        .add("io_threaded_writes_processed", thread.relayedWrites())
        .add("eventloop_cycles", thread.turns())
        .add("eventloop_duration_sum", thread.activeMicros())
        .add("eventloop_duration_cmd_sum", stats.commandNanos() / 1000)
        .add("instantaneous_eventloop_cycles_per_sec", Math.round(turns.perSecond()))
        .add(
            "instantaneous_eventloop_duration_usec",
            Math.round(activeMicros.perSecond() / Math.max(1, turns.perSecond())));
  }

  void cpu(InfoText text) {
    ThreadFacts thread = text.thread();
    text.addSeconds("used_cpu_sys_main_thread", thread.systemCpuMicros())
        .addSeconds("used_cpu_user_main_thread", thread.userCpuMicros())
        .addSeconds("used_active_time_main_thread", thread.activeMicros());
  }
}
