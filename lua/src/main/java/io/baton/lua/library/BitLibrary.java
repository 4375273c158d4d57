package io.baton.lua.library;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Table;
import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** {@code bit}: operations on numbers taken as signed 32-bit integers. */
final class BitLibrary {
  /**
   * Adding this leaves a number's rounded value, modulo 2^32, in the low half of the sum's bits.
   */
  private static final double ROUNDER = 0x1.8p52;

  private static final int HEX_DIGITS = 8;

  private final Table library;

  private BitLibrary(Heap heap) {
    library = new Table(heap);
  }

  static Table create(Heap heap) {
    return new BitLibrary(heap).fill();
  }

  private Table fill() {
    unary("tobit", x -> x);
    unary("bnot", x -> ~x);
    unary("bswap", Integer::reverseBytes);
    fold("band", (x, y) -> x & y);
    fold("bor", (x, y) -> x | y);
    fold("bxor", (x, y) -> x ^ y);
    binary("lshift", (x, n) -> x << n);
    binary("rshift", (x, n) -> x >>> n);
    binary("arshift", (x, n) -> x >> n);
    binary("rol", Integer::rotateLeft);
    binary("ror", Integer::rotateRight);
    library.define("tohex", BitLibrary::toHex);
    return library;
  }

  private void unary(String name, IntUnaryOperator function) {
    library.define(name, call -> call.result(function.applyAsInt(bits(call, 1))));
  }

  private void binary(String name, IntBinaryOperator function) {
    library.define(name, call -> call.result(function.applyAsInt(bits(call, 1), bits(call, 2))));
  }

  private void fold(String name, IntBinaryOperator function) {
    library.define(
        name,
        call -> {
          int result = bits(call, 1);
          for (int i = 2; i <= call.count(); i++) {
            result = function.applyAsInt(result, bits(call, i));
          }
          call.result(result);
        });
  }

  private static void toHex(Invocation call) {
    int value = bits(call, 1);
    long digits = call.count() < 2 ? HEX_DIGITS : bits(call, 2);
    HexFormat format = digits < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
    call.result(format.toHexDigits(value, (int) Math.min(Math.abs(digits), HEX_DIGITS)));
  }

  private static int bits(Invocation call, int position) {
    return (int) Double.doubleToRawLongBits(call.number(position) + ROUNDER);
  }
}
