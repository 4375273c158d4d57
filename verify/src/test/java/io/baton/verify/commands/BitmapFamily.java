package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

final class BitmapFamily implements Family {
  private static final String STEP =
      " OVERFLOW+WRAP|OVERFLOW+SAT|OVERFLOW+FAIL|OVERFLOW+SAT|OVERFLOW+FAIL|OVERFLOW+NONE?"
          + " GET+$bitType+$bit|SET+$bitType+$bit+$bitOperand"
          + "|INCRBY+$bitType+$bit+$bitOperand|INCRBY+$bitType+$bit+$integer";

  @Override
  public List<String> templates() {
    return List.of(
        "SET $bitmap $value",
        "SETBIT $bitmap $bit 0|1|1|1|2",
        "GETBIT $bitmap $bit",
        "BITCOUNT $bitmap $bitEnd?",
        "BITCOUNT $bitmap $bitEnd $bitEnd BIT|BYTE|BIT|WORD?",
        "BITPOS $bitmap 0|1|0|1|2 $bitEnd?",
        "BITPOS $bitmap 0|1 $bitEnd $bitEnd BIT|BYTE|BIT|WORD?",
        "BITOP AND|OR|XOR|NOT|NAND $bitmap $bitmap $bitmap? $bitmap?",
        "BITFIELD $bitmap" + STEP,
        "BITFIELD $bitmap" + STEP.repeat(3),
        "BITFIELD_RO $bitmap GET+$bitType+$bit? GET+$bitType+$bit|SET+u8+0+1?");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    Placeholder near = random -> Integer.toString(random.nextInt(100));
    Placeholder end = random -> Integer.toString(random.nextInt(-40, 40));
    Placeholder type = random -> (random.nextBoolean() ? "i" : "u") + random.nextInt(1, 65);
    // Asked to SET a number below -2^62, Valkey may saturate at the wrong end.
    Placeholder operand =
        random -> Long.toString(random.nextLong() >> random.nextInt(1, Long.SIZE));
    return Map.of(
        "bitmap", Placeholder.keys("bitmap"),
        "bit", near.orRarely(oneOf("#0", "#3", "#-1", "#", "-1", "131070", "300000", "4294967296")),
        "bitEnd",
            end.orSometimes(
                oneOf(
                    "-1",
                    "16384",
                    "200000",
                    "-200000",
                    "9223372036854775807",
                    "-9223372036854775808")),
        "bitType", type.orRarely(oneOf("i64", "u63", "i0", "i65", "I8", "U8", "u08", "8", "")),
        "bitOperand", operand.orSometimes(oneOf("0", "1", "-1", "9223372036854775807")));
  }
}
