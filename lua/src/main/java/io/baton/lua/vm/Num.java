package io.baton.lua.vm;

/** A number. Lua 5.1 has only doubles. */
public final class Num extends Value {
  private final double value;

  public Num(double value) {
    this.value = value;
  }

  public double value() {
    return value;
  }

  /** Drops the fraction. What does not fit becomes the lowest long, as a C cast does on x86. */
  public long toLong() {
    return value < 0x1p63 ? (long) value : Long.MIN_VALUE;
  }

  /** As in C, and unlike in Java, one to any power is one. */
  public static double power(double base, double exponent) {
    return base == 1 ? 1 : StrictMath.pow(base, exponent);
  }

  @Override
  public String type() {
    return "number";
  }

  @Override
  public String text() {
    return NumberText.of(value);
  }

  @Override
  public boolean sameAs(Value other) {
    return other instanceof Num number && number.value == value;
  }

  @Override
  public Num asNumber() {
    return this;
  }

  @Override
  int home(int nodes) {
    long bits = Double.doubleToRawLongBits(value + 0.0); // the sum turns -0 into 0
    return Integer.remainderUnsigned((int) bits + (int) (bits >>> 32), (nodes - 1) | 1);
  }
}
