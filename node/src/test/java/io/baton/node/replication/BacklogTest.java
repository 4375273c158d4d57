package io.baton.node.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.stream.Backlog;
import io.baton.store.Store;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.SharedString;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BacklogTest {
  @Property(seed = "1", tries = 30)
  void givesBackWhatWasAppendedFromAnyOffsetThatWasKept(@ForAll long seed) {
    Random random = new Random(seed);
    ByteArrayOutputStream model = new ByteArrayOutputStream();
    long origin = random.nextInt(1_000_000);
    try (Store store = new Store(1, 2);
        Backlog backlog = new Backlog()) {
      backlog.restartAt(origin);
      for (int step = 0; step < 30; step++) {
        byte[] bytes = new byte[random.nextBoolean() ? 32 * 1024 : random.nextInt(50_000)];
        random.nextBytes(bytes);
        if (bytes.length > 0 && random.nextInt(3) == 0) {
          SharedString string = store.newSharedString(bytes.length);
          string.fill(Slice.of(bytes), 0, bytes.length);
          backlog.write(string);
          string.release();
        } else {
          backlog.write(bytes, 0, bytes.length);
        }
        model.writeBytes(bytes);
        long kept = random.nextLong(backlog.start(), backlog.end() + 1);
        backlog.trimTo(kept);

        ByteArrayOutputStream read = new ByteArrayOutputStream();
        for (long at = kept; at < backlog.end(); ) {
          at = backlog.read(at, read::write);
        }
        assertThat(read.toByteArray())
            .isEqualTo(
                Arrays.copyOfRange(model.toByteArray(), (int) (kept - origin), model.size()));
      }
      backlog.restartAt(0);
      assertThat(store.usedBytes()).isZero();
    }
  }
}
