package io.baton.verify.sim;

import static io.baton.verify.sim.Timeline.MICROSECOND;
import static io.baton.verify.sim.Timeline.MILLISECOND;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The machines, and the qualities of the wires between them, which the seed picks. */
final class Network {
  private final RandomGenerator random;
  private final Map<String, Machine> machines = new LinkedHashMap<>();
  private final long latencyNanos;
  private final long nanosPerByte;
  private final int windowBytes;

  Network(RandomGenerator random) {
    this.random = random;
    latencyNanos = random.nextLong(50 * MICROSECOND, 500 * MICROSECOND);
    nanosPerByte = random.nextLong(1, 20);
    windowBytes = 8192 << random.nextInt(5);
  }

  String nextAddress() {
    return "10.0.0." + (machines.size() + 1);
  }

  void add(Machine machine) {
    machines.put(machine.address(), machine);
  }

  @Nullable Machine machineAt(String address) {
    return machines.get(address);
  }

  /** How many bytes a sender may have under way or unread before its writes stay unsent. */
  int windowBytes() {
    return windowBytes;
  }

  long latencyNanos(Machine from, Machine to) {
    return random.nextLong(latencyNanos, 2 * latencyNanos)
        + (from.delayMillis() + to.delayMillis()) * MILLISECOND;
  }

  long transmitNanos(int bytes) {
    return bytes * nanosPerByte;
  }

  /** How long a packet that could not get through waits for its next try. */
  long retransmitNanos() {
    return random.nextLong(5 * MILLISECOND, 40 * MILLISECOND);
  }

  /** Sometimes fewer than all of these bytes travel together. */
  int segmentBytes(int available) {
    return random.nextInt(4) == 0 ? 1 + random.nextInt(available) : available;
  }

  void heal() {
    machines.values().forEach(from -> machines.values().forEach(from::unblockTo));
  }
}
