package io.baton.node.command.hyperloglog;

import static io.baton.node.command.hyperloglog.Observation.MAX_RANK;
import static io.baton.node.command.hyperloglog.Observation.REGISTERS;

import java.util.BitSet;

/** A HyperLogLog's registers, unpacked. It is reused, and a sparse one costs only what it holds. */
final class Registers {
  private final byte[] ranks = new byte[REGISTERS];
  private final BitSet used = new BitSet(REGISTERS);

  void clear() {
    for (int register = nextUsed(0); register < REGISTERS; register = nextUsed(register + 1)) {
      ranks[register] = 0;
    }
    used.clear();
  }

  int get(int register) {
    return ranks[register];
  }

  /** Returns whether the register was lower. */
  boolean raise(int register, int rank) {
    if (rank <= ranks[register]) {
      return false;
    }
    ranks[register] = (byte) rank;
    used.set(register);
    return true;
  }

  /** The first register from this one on that is not zero, or the number of registers. */
  int nextUsed(int from) {
    int register = used.nextSetBit(from);
    return register < 0 ? REGISTERS : register;
  }

  /** Ertl's improved estimator, which needs no separate corrections for small and large counts. */
  long estimate() {
    int[] histogram = new int[MAX_RANK + 1];
    histogram[0] = REGISTERS - used.cardinality();
    for (int register = nextUsed(0); register < REGISTERS; register = nextUsed(register + 1)) {
      histogram[Math.min(ranks[register], MAX_RANK)]++;
    }
    double m = REGISTERS;
    double sum = m * tau(1 - histogram[MAX_RANK] / m);
    for (int rank = MAX_RANK - 1; rank > 0; rank--) {
      sum = (sum + histogram[rank]) / 2;
    }
    sum += m * sigma(histogram[0] / m);
    return Math.round(m * m / (2 * Math.log(2)) / sum);
  }

  /** x + the sum over k ≥ 1 of x^(2^k) · 2^(k-1). */
  private static double sigma(double x) {
    if (x == 1) {
      return Double.POSITIVE_INFINITY;
    }
    double sum = x;
    double weight = 1;
    for (double power = x * x; power > 0; power *= power, weight *= 2) {
      sum += power * weight;
    }
    return sum;
  }

  /** A third of 1 - x - the sum over k ≥ 1 of (1 - x^(2^-k))² · 2^-k. */
  private static double tau(double x) {
    if (x == 0) {
      return 0;
    }
    double sum = 1 - x;
    double root = x;
    for (int k = 1; k < Long.SIZE; k++) {
      root = Math.sqrt(root);
      sum -= Math.scalb((1 - root) * (1 - root), -k);
    }
    return sum / 3;
  }
}
