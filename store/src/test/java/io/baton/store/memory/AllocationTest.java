package io.baton.store.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Test;

class AllocationTest {
  @Test
  void memoryThatTheSystemRefusesIsAnException() {
    assertThatExceptionOfType(StoreFullException.class)
        .isThrownBy(() -> Libc.allocate(1024, 1L << 62));
  }

  @Test
  void everySizeGetsTheSmallestClassThatHoldsIt() {
    for (int size = 1; size <= SizeClasses.LARGEST; size++) {
      int sizeClass = SizeClasses.classOf(size);
      int smaller = sizeClass == 0 ? 0 : SizeClasses.sizeOf(sizeClass - 1);
      assertThat(size).isBetween(smaller + 1, SizeClasses.sizeOf(sizeClass));
    }
  }
}
