package io.baton.lua.library;

import io.baton.lua.vm.Buffer;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.NumberText;
import java.util.Locale;

/** {@code string.format}. An instance is one directive, read from just after its percent sign. */
final class Format {
  private static final String FLAGS = "-+ #0";
  private static final int DEFAULT_DECIMALS = 6;
  private static final int UNSET = -1;

  private final Invocation call;
  private final String template;
  private final String flags;
  private final int width;
  private final int precision;
  private int at;

  private Format(Invocation call, String template, int start) {
    this.call = call;
    this.template = template;
    at = start;
    while (FLAGS.indexOf(peek()) >= 0) {
      at++;
    }
    flags = template.substring(start, at);
    if (flags.length() > FLAGS.length()) {
      throw call.error("invalid format (repeated flags)");
    }
    width = twoDigits();
    boolean hasPrecision = peek() == '.';
    at += hasPrecision ? 1 : 0;
    precision = hasPrecision ? twoDigits() : UNSET;
  }

  static void format(Invocation call) {
    String template = call.string(1);
    Buffer out = new Buffer(call.heap());
    int argument = 1;
    int from = 0;
    for (int percent; (percent = template.indexOf('%', from)) >= 0; ) {
      out.add(template, from, percent);
      if (template.startsWith("%%", percent)) {
        out.add("%");
        from = percent + 2;
      } else {
        call.check(++argument <= call.count(), argument, "no value");
        Format directive = new Format(call, template, percent + 1);
        directive.write(argument, out);
        from = directive.at + 1;
      }
    }
    out.add(template, from, template.length());
    call.result(out.finish());
  }

  private char peek() {
    return at < template.length() ? template.charAt(at) : '\0';
  }

  private int twoDigits() {
    int value = 0;
    for (int digits = 1; peek() >= '0' && peek() <= '9'; digits++) {
      if (digits > 2) {
        throw call.error("invalid format (width or precision too long)");
      }
      value = 10 * value + template.charAt(at++) - '0';
    }
    return value;
  }

  private void write(int argument, Buffer out) {
    char conversion = peek();
    switch (conversion) {
      case 'd', 'i' -> {
        long value = call.integer(argument);
        integer(out, sign(value < 0), Long.toUnsignedString(Math.abs(value)));
      }
      case 'u' -> integer(out, "", Long.toUnsignedString(unsigned(argument)));
      case 'o' -> integer(out, "", (has('#') ? "0" : "") + Long.toOctalString(unsigned(argument)));
      case 'x', 'X' -> {
        long value = unsigned(argument);
        integer(
            out, has('#') && value != 0 ? "0" + conversion : "", cased(Long.toHexString(value)));
      }
      case 'e', 'E', 'f', 'g', 'G' -> real(out, call.number(argument));
      case 'c' -> pad(out, "", String.valueOf((char) (call.integer(argument) & 0xff)), false);
      case 's' -> {
        String text = call.string(argument);
        pad(
            out,
            "",
            precision == UNSET ? text : text.substring(0, Math.min(precision, text.length())),
            false);
      }
      case 'q' -> quote(out, call.string(argument));
      default ->
          throw call.error(
              "invalid option '%" + (conversion == '\0' ? "" : conversion) + "' to 'format'");
    }
  }

  private long unsigned(int argument) {
    return BinaryNumbers.bits(call.number(argument));
  }

  private void integer(Buffer out, String prefix, String digits) {
    String shown = precision == 0 && digits.equals("0") ? "" : digits;
    pad(
        out,
        prefix,
        "0".repeat(Math.max(0, precision - shown.length())) + shown,
        precision == UNSET);
  }

  private void real(Buffer out, double value) {
    int decimals = precision == UNSET ? DEFAULT_DECIMALS : precision;
    String text =
        switch (peek()) {
          case 'f' -> NumberText.fixed(value, decimals);
          case 'e', 'E' -> NumberText.scientific(value, decimals);
          default -> NumberText.general(value, Math.max(1, decimals), has('#'));
        };
    if (has('#') && Double.isFinite(value) && !text.contains(".")) {
      text = text.contains("e") ? text.replace("e", ".e") : text + ".";
    }
    boolean negative = text.startsWith("-");
    pad(out, sign(negative), cased(text.substring(negative ? 1 : 0)), Double.isFinite(value));
  }

  private String sign(boolean negative) {
    if (negative) {
      return "-";
    }
    return has('+') ? "+" : has(' ') ? " " : "";
  }

  private String cased(String digits) {
    return Character.isUpperCase(peek()) ? digits.toUpperCase(Locale.ROOT) : digits;
  }

  private boolean has(char flag) {
    return flags.indexOf(flag) >= 0;
  }

  private void pad(Buffer out, String prefix, String body, boolean mayUseZeros) {
    int missing = width - prefix.length() - body.length();
    boolean zeros = mayUseZeros && has('0') && !has('-');
    out.repeat(" ", zeros || has('-') ? 0 : missing);
    out.add(prefix);
    out.repeat("0", zeros ? missing : 0);
    out.add(body);
    out.repeat(" ", has('-') ? missing : 0);
  }

  private static void quote(Buffer out, String text) {
    out.add("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\', '\n' -> out.add("\\" + c);
        case '\r' -> out.add("\\r");
        case '\0' -> out.add("\\000");
        default -> out.addByte(c);
      }
    }
    out.add("\"");
  }
}
