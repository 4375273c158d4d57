package io.baton.lua.library;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Table;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** {@code math}. Its functions are StrictMath's, so that every machine gives the same digits. */
final class MathLibrary {
  /** Random numbers are POSIX's {@code lrand48}, from the state that it has before any seed. */
  private static final long MULTIPLIER = 0x5DEECE66DL;

  private static final long INCREMENT = 0xB;
  private static final int SEED_SUFFIX = 0x330E;
  private static final int FIRST_SEED = 0x1234ABCD;

  /** Enough to scale any subnormal number into the normal range. */
  private static final int SUBNORMAL_BITS = 54;

  private final Table library;
  private long state;

  private MathLibrary(Heap heap) {
    library = new Table(heap);
    seed(FIRST_SEED);
  }

  static Table create(Heap heap) {
    return new MathLibrary(heap).fill();
  }

  private Table fill() {
    library.put("pi", new Num(Math.PI));
    library.put("huge", new Num(Double.POSITIVE_INFINITY));
    unary("abs", Math::abs);
    unary("ceil", Math::ceil);
    unary("floor", Math::floor);
    unary("sqrt", Math::sqrt);
    unary("exp", StrictMath::exp);
    unary("log", StrictMath::log);
    unary("log10", StrictMath::log10);
    unary("sin", StrictMath::sin);
    unary("cos", StrictMath::cos);
    unary("tan", StrictMath::tan);
    unary("asin", StrictMath::asin);
    unary("acos", StrictMath::acos);
    unary("atan", StrictMath::atan);
    unary("sinh", StrictMath::sinh);
    unary("cosh", StrictMath::cosh);
    unary("tanh", StrictMath::tanh);
    unary("deg", Math::toDegrees);
    unary("rad", Math::toRadians);
    binary("atan2", StrictMath::atan2);
    binary("pow", Num::power);
    binary("fmod", (x, y) -> x % y);
    binary("mod", (x, y) -> x % y);
    binary("ldexp", (x, exponent) -> Math.scalb(x, (int) exponent));
    fold("min", (best, x) -> x < best ? x : best);
    fold("max", (best, x) -> x > best ? x : best);
    library.define("modf", MathLibrary::splitFraction);
    library.define("frexp", MathLibrary::splitExponent);
    library.define("random", this::random);
    library.define("randomseed", call -> seed((int) call.integer(1)));
    return library;
  }

  private void unary(String name, DoubleUnaryOperator function) {
    library.define(name, call -> call.result(function.applyAsDouble(call.number(1))));
  }

  private void binary(String name, DoubleBinaryOperator function) {
    library.define(
        name, call -> call.result(function.applyAsDouble(call.number(1), call.number(2))));
  }

  private void fold(String name, DoubleBinaryOperator function) {
    library.define(
        name,
        call -> {
          double best = call.number(1);
          for (int i = 2; i <= call.count(); i++) {
            best = function.applyAsDouble(best, call.number(i));
          }
          call.result(best);
        });
  }

  private static void splitFraction(Invocation call) {
    double x = call.number(1);
    double whole = x < 0 ? Math.ceil(x) : Math.floor(x);
    call.result(whole);
    call.result(Math.copySign(Double.isInfinite(x) ? 0 : x - whole, x));
  }

  private static void splitExponent(Invocation call) {
    double x = call.number(1);
    int lift = Math.abs(x) < Double.MIN_NORMAL ? SUBNORMAL_BITS : 0;
    int exponent =
        x == 0 || !Double.isFinite(x) ? 0 : Math.getExponent(Math.scalb(x, lift)) + 1 - lift;
    call.result(Math.scalb(x, -exponent));
    call.result(exponent);
  }

  private void seed(int seed) {
    state = (long) seed << 16 | SEED_SUFFIX;
  }

  private void random(Invocation call) {
    state = state * MULTIPLIER + INCREMENT;
    long bits = (state >>> 17) & Integer.MAX_VALUE;
    double fraction = (double) (bits % Integer.MAX_VALUE) / Integer.MAX_VALUE;
    if (call.count() == 0) {
      call.result(fraction);
      return;
    }
    if (call.count() > 2) {
      throw call.error("wrong number of arguments");
    }
    int low = call.count() == 1 ? 1 : (int) call.integer(1);
    int high = (int) call.integer(call.count());
    call.check(low <= high, call.count(), "interval is empty");
    call.result(Math.floor(fraction * ((double) high - low + 1)) + low);
  }
}
