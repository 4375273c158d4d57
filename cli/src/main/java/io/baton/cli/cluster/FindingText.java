package io.baton.cli.cluster;

import io.baton.doctor.Finding;
import java.util.Locale;

/** A finding of the doctor's, for people. */
public final class FindingText {
  private FindingText() {}

  public static String of(Finding finding) {
    return "%s (%s)\n  %s\n  -> %s\n\n"
        .formatted(
            finding.kind().name().replace('_', ' '),
            finding.severity().name().toLowerCase(Locale.ROOT),
            finding.evidence(),
            finding.remedy());
  }
}
