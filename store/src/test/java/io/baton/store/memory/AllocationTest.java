package io.baton.store.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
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

  @Property(tries = 5)
  void oversizeBlocksKeepTheirContentWhileOthersGoBackToTheSystem(@ForAll long seed) {
    record Block(long address, int size) {}
    var random = new Random(seed);
    var allocator = new Allocator(new SlabPool());
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      int size = Long.BYTES * random.nextInt(SizeClasses.LARGEST / Long.BYTES + 1, 10_000);
      long address = allocator.allocate(size);
      Memory.putLong(address, size);
      Memory.putLong(address + size - Long.BYTES, address);
      blocks.add(new Block(address, size));
    }
    Collections.shuffle(blocks, random);

    for (Block block : blocks) {
      assertThat(Memory.getLong(block.address)).isEqualTo(block.size);
      assertThat(Memory.getLong(block.address + block.size - Long.BYTES)).isEqualTo(block.address);
      allocator.free(block.address, block.size);
    }
    assertThat(allocator.reservedBytes()).isZero();
  }

  @Test
  void atTheLimitOfReservedMemoryFreedBlocksCanStillBeUsed() {
    var allocator = new Allocator(new SlabPool());
    long block = allocator.allocate(100);
    allocator.limitReservedTo(allocator.reservedBytes());

    assertThatExceptionOfType(StoreFullException.class).isThrownBy(() -> allocator.allocate(200));
    assertThatExceptionOfType(StoreFullException.class)
        .isThrownBy(() -> allocator.allocate(20_000));
    allocator.free(block, 100);
    assertThat(allocator.allocate(200)).isEqualTo(block);
    allocator.close();
  }
}
