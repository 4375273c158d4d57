package io.baton.proxy.session;

import io.baton.proxy.backend.Tenures.Tenure;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tenures in which a client has written, for WAIT. */
final class WriteTrail {
  private List<Tenure> tenures = List.of();
  private @Nullable Tenure last;
  private boolean settled;

  void add(Tenure tenure) {
    if (settled) {
      settled = false;
      tenures = List.of();
    } else if (tenure.equals(last) || tenures.contains(tenure)) {
      last = tenure;
      return;
    }
    last = tenure;
    tenures = Stream.concat(tenures().stream(), Stream.of(tenure)).toList();
  }

  /** Those that have its writes now. One that is lost stands for all. */
  List<Tenure> tenures() {
    List<Tenure> latest = tenures.stream().map(Tenure::latest).distinct().toList();
    return latest.stream().filter(Tenure::isLost).findFirst().map(List::of).orElse(latest);
  }

  /** Says that WAIT has given its last word on these writes, which the next write leaves behind. */
  void settle() {
    settled = true;
  }
}
