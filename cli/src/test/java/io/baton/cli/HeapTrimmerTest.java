package io.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
  private static final long MB = 1 << 20;
  private static final long PAUSE_MILLIS = 10;

  private final HeapTrimmer trimmer = new HeapTrimmer();
  private long nowMillis;
  private long heapBytes = 24 * MB;

  @Test
  void smallHeapIsLeftAlone() {
    assertThat(collectionsIn(3_600_000, 24 * MB, 0)).isZero();
  }

  @Test
  void heapShrinksSoonAfterItsContentHasDied() {
    heapBytes = 500 * MB;
    collectionsIn(1000, 500 * MB, 0);

    assertThat(collectionsIn(2000, 24 * MB, 0)).isOne();
    assertThat(heapBytes).isEqualTo(24 * MB);
  }

  @Test
  void heapThatStaysAliveIsCollectedEverMoreRarely() {
    heapBytes = 500 * MB;
    collectionsIn(600_000, 500 * MB, 0);

    assertThat(collectionsIn(600_000, 500 * MB, 0)).isBetween(1, 2);
  }

  @Test
  void floodOfGarbageCostsATwentiethOfTheTime() {
    assertThat(collectionsIn(60_000, 24 * MB, 100 * MB) * PAUSE_MILLIS).isBetween(1000L, 3000L);
  }

  private int collectionsIn(long millis, long liveBytes, long growthPerPoll) {
    int count = 0;
    for (long end = nowMillis + millis; nowMillis < end; nowMillis += 100) {
      heapBytes += growthPerPoll;
      if (trimmer.isDue(nowMillis, heapBytes)) {
        trimmer.collected(nowMillis, nowMillis + PAUSE_MILLIS, heapBytes, liveBytes);
        heapBytes = liveBytes;
        count++;
      }
    }
    return count;
  }
}
