package io.baton.node.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.MemoryBudget.Kind;
import io.baton.node.host.MemoryGauge;
import io.baton.store.Store;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MB = 1 << 20;

  private final Settings settings = new Settings();
  private final Gauge gauge = new Gauge();
  @AutoClose private final Store store = new Store(1, 2);
  private final MemoryBudget budget = new MemoryBudget(settings, gauge, store);

  @Test
  void chargesTakeRoomUntilTheyAreReleased() {
    assertThat(budget.tryCharge(Kind.BACKLOG, 800 * MB)).isTrue();
    assertThat(budget.tryCharge(Kind.TRACKING, 100 * MB)).isFalse();
    assertThat(budget.usedBytes()).isEqualTo(800 * MB);

    budget.release(Kind.BACKLOG, 800 * MB);

    assertThat(budget.tryCharge(Kind.TRACKING, 100 * MB)).isTrue();
    assertThat(budget.charged(Kind.TRACKING)).isEqualTo(100 * MB);
  }

  @Test
  void heapHasALimitOfItsOwn() {
    assertThat(budget.fitsOnHeap(450 * MB)).isFalse();
    assertThat(budget.fitsOffHeap(450 * MB)).isTrue();
    assertThat(budget.fitsOffHeap(Long.MAX_VALUE)).isFalse();
  }

  @Test
  void manySmallQuestionsSeeMemoryThatNobodyCharged() {
    while (budget.fitsOffHeap(1000)) {
      gauge.otherBytes += 1000;
    }

    assertThat(gauge.residentBytes()).isBetween(948 * MB, 952 * MB);
  }

  @Test
  void garbageIsCollectedOnlyIfThatCouldHelp() {
    gauge.garbageBytes = 300 * MB;

    assertThat(budget.fitsOnHeap(600 * MB)).isFalse();
    assertThat(gauge.garbageBytes).isPositive();
    assertThat(budget.fitsOnHeap(300 * MB)).isTrue();
    assertThat(gauge.garbageBytes).isZero();
  }

  @Test
  void guardCanBeTurnedOff() {
    settings.set(Directives.MEMORY_GUARD_PERCENT, 0);

    assertThat(budget.fitsOffHeap(5000 * MB)).isTrue();
  }

  private static final class Gauge implements MemoryGauge {
    long otherBytes;
    long garbageBytes;

    @Override
    public long limitBytes() {
      return 1000 * MB;
    }

    @Override
    public long residentBytes() {
      return otherBytes + garbageBytes;
    }

    @Override
    public long heapLimitBytes() {
      return 500 * MB;
    }

    @Override
    public long heapUsedBytes() {
      return garbageBytes;
    }

    @Override
    public boolean collectGarbage() {
      garbageBytes = 0;
      return true;
    }
  }
}
