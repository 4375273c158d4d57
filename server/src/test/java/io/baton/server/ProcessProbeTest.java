package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.ProcessFacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessProbeTest {
  @TempDir Path root;

  @BeforeEach
  void describeAMachine() throws IOException {
    write("proc/self/stat", "7 (a) b) S 1 7 7 0 -1 4194304 90 0 0 0 12 34 0 0 20 0 1 0\n");
    write("proc/self/status", "VmHWM:\t 9 kB\nVmRSS:\t    8 kB\n");
    write("proc/meminfo", "MemFree:  1 kB\nMemAvailable:   100 kB\n");
  }

  @Test
  void readsMemoryAndProcessorTime() {
    ProcessFacts facts = new ProcessProbe(root).read();

    assertThat(facts.residentBytes()).isEqualTo(8192);
    assertThat(facts.availableBytes()).isEqualTo(102_400);
    assertThat(facts.userCpuMicros()).isEqualTo(120_000);
    assertThat(facts.systemCpuMicros()).isEqualTo(340_000);
  }

  @Test
  void parentGroupsLimitCountsAndItsPageCacheDoesNot() throws IOException {
    write("proc/self/cgroup", "0::/pod/container\n");
    write("sys/fs/cgroup/pod/container/memory.max", "max\n");
    write("sys/fs/cgroup/pod/memory.max", "5000\n");
    write("sys/fs/cgroup/pod/memory.current", "4900\n");
    write("sys/fs/cgroup/pod/memory.stat", "anon 1900\ninactive_file 2000\nactive_file 1000\n");

    assertThat(new ProcessProbe(root).read().availableBytes()).isEqualTo(3100);
  }

  @Test
  void firstVersionOfControlGroupsCountsToo() throws IOException {
    write("proc/self/cgroup", "5:cpu:/docker/x\n4:memory:/docker/x\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "4000\n");
    write("sys/fs/cgroup/memory/memory.stat", "total_inactive_file 500\n");

    assertThat(new ProcessProbe(root).read().availableBytes()).isEqualTo(1500);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }
}
