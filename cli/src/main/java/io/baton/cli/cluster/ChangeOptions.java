package io.baton.cli.cluster;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that changes the cluster. */
final class ChangeOptions {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,9})(?:([kmg])(b?)|b?)");

  @Mixin final Consent consent = new Consent();

  @Option(names = "--detach", description = "Start the job, and do not wait for its end.")
  boolean detach;

  @Option(names = "--parallel", paramLabel = "N", description = "Moves at once (default: 4).")
  int parallel = Pace.DEFAULT.parallel();

  @Option(
      names = "--bandwidth",
      paramLabel = "SIZE",
      description = "What a move may copy in a second, such as 50mb (default: no limit).")
  String bandwidth = "0";

  /** The units are those of a node's directives. */
  Pace pace() {
    Matcher size = SIZE.matcher(bandwidth.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw Refusal.invalid("--bandwidth takes a size such as 500kb or 50mb, not '%s'", bandwidth);
    }
    int power = size.group(2) == null ? 0 : "kmg".indexOf(size.group(2)) + 1;
    long unit = Math.powExact("b".equals(size.group(3)) ? 1024L : 1000L, power);
    return new Pace(parallel, Long.parseLong(size.group(1)) * unit);
  }
}
