package io.baton.node.command.geo;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import java.math.BigDecimal;

/** A unit of length. */
enum Unit {
  M(1),
  KM(1000),
  FT(0.3048),
  MI(1609.34);

  private static final int DECIMAL_PLACES = 4;

  private final double meters;

  Unit(double meters) {
    this.meters = meters;
  }

  static Unit parse(Call call, int position) {
    for (Unit unit : values()) {
      if (call.is(position, unit.name())) {
        return unit;
      }
    }
    throw new CommandException("ERR unsupported unit provided. please use M, KM, FT, MI");
  }

  double toMeters(double length) {
    return length * meters;
  }

  double fromMeters(double length) {
    return length / meters;
  }

  String format(double lengthMeters) {
    long digits = (long) Math.rint(fromMeters(lengthMeters) * Math.powExact(10, DECIMAL_PLACES));
    return BigDecimal.valueOf(digits, DECIMAL_PLACES).toPlainString();
  }
}
