package io.baton.simulator;

import static io.baton.simulator.Timeline.MICROSECOND;
import static io.baton.simulator.Timeline.MILLISECOND;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The machines, and how packets fare between them. */
final class Network {
  private final RandomGenerator random;
  private final Map<String, Machine> machines = new LinkedHashMap<>();
  private final Map<String, Machine> names = new HashMap<>();
  private int addresses;
  private Wiring wiring = Wiring.LAN;

  Network(RandomGenerator random) {
    this.random = random;
  }

  void setWiring(Wiring wiring) {
    this.wiring = wiring;
  }

  String nextAddress() {
    return "10.0.0." + ++addresses;
  }

  void add(String address, Machine machine) {
    machines.put(address, machine);
  }

  void remove(String address) {
    machines.remove(address);
  }

  void name(String name, Machine machine) {
    names.put(name, machine);
  }

  @Nullable Machine machineAt(String host) {
    return names.getOrDefault(host, machines.get(host));
  }

  int windowBytes() {
    return wiring.windowBytes();
  }

  long latencyNanos(Machine from, Machine to) {
    long least = wiring.latencyMicros() * MICROSECOND;
    return random.nextLong(least, 2 * least)
        + (from.delayMillis() + to.delayMillis()) * MILLISECOND;
  }

  long transmitNanos(int bytes) {
    return bytes * MICROSECOND / wiring.megabytesPerSecond();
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
