package io.baton.node.command.server;

import static io.baton.node.config.Directives.AVAILABILITY_ZONE;
import static io.baton.node.config.Directives.PORT;

import io.baton.node.config.Settings;
import io.baton.node.host.CertificateFacts;
import io.baton.node.host.ProcessFacts;
import io.baton.node.role.Readiness;
import io.baton.protocol.Version;
import io.baton.runtime.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** INFO's sections on the process: what it is, and what it uses. */
public final class ProcessInfo {

  private final Settings settings;
  private final Readiness readiness;
  private final String runId;
  private final long ticksPerSecond;
  private final Clock clock;
  private final long startedMillis;

  public ProcessInfo(
      Settings settings, Clock clock, Readiness readiness, String runId, long ticksPerSecond) {
    this.ticksPerSecond = ticksPerSecond;
    this.readiness = readiness;
    this.settings = settings;
    this.runId = runId;
    this.clock = clock;
    this.startedMillis = clock.millis();
  }

  void server(InfoText text) {
    ProcessFacts process = text.process();
    Readiness.State state = readiness.state();
    String mode = settings.isClustered() ? "cluster" : "standalone";
    Duration uptime = Duration.ofMillis(clock.millis() - startedMillis);
    text.add("redis_version", Version.REDIS)
        .add("server_name", "baton")
        .add("baton_version", Version.BATON)
        .add("server_mode", mode)
        .add("redis_mode", mode)
        .add("os", process.os())
        .add("arch_bits", Long.SIZE)
        .add("process_id", process.pid())
        .add("run_id", runId)
        .add("tcp_port", settings.get(PORT) == 0 ? settings.peerPort() : settings.get(PORT))
        .add("server_time_usec", clock.wallMillis() * 1000)
        .add("uptime_in_seconds", uptime.toSeconds())
        .add("uptime_in_days", uptime.toDays())
        .add("hz", ticksPerSecond)
        .add("configured_hz", String.join("", settings.configGet("hz"::equals).values()))
        .add("config_file", Objects.toString(settings.file(), ""))
        .add("availability_zone", settings.get(AVAILABILITY_ZONE))
        .add("ready", state == Readiness.State.READY ? 1 : 0)
        .add("readiness", state.label());
  }

  /** Of several authorities, the one that expires first. */
  void tls(InfoText text, List<CertificateFacts> certificates) {
    for (CertificateFacts.Use use : CertificateFacts.Use.values()) {
      Optional<CertificateFacts> first =
          certificates.stream()
              .filter(each -> each.use() == use)
              .min(Comparator.comparingLong(CertificateFacts::expiresMillis));
      long millisLeft = first.map(each -> each.expiresMillis() - clock.wallMillis()).orElse(0L);
      String prefix = "tls_" + use.name().toLowerCase(Locale.ROOT) + "_cert_";
      text.add(prefix + "serial", first.map(CertificateFacts::serial).orElse("none"))
          .add(prefix + "expires_in_seconds", Math.max(0, millisLeft / 1000));
    }
  }

  void cpu(InfoText text) {
    ProcessFacts process = text.process();
    text.addSeconds("used_cpu_sys", process.systemCpuMicros())
        .addSeconds("used_cpu_user", process.userCpuMicros())
        .addZeros("used_cpu_sys_children", "used_cpu_user_children");
  }
}
