package io.baton.verify.commands;

import static io.baton.verify.commands.Family.Placeholder.oneOf;

import java.util.List;
import java.util.Map;

/** A HyperLogLog is a string, so the comparison of contents shows that its bytes are Valkey's. */
final class HyperLogLogFamily implements Family {
  @Override
  public List<String> templates() {
    return List.of(
        "PFADD $counter $observed? $value?",
        "PFADD $counter" + " $observed".repeat(20),
        "PFADD $counter" + " $observed".repeat(400),
        "PFCOUNT $counter",
        "PFCOUNT $counter $counter $key?",
        "! PFMERGE $counter $counter? $counter? $key?",
        "GET|DEL $counter");
  }

  @Override
  public Map<String, Placeholder> placeholders() {
    return Map.of(
        "counter",
        oneOf("counter1", "counter2", "counter3", "counter4"),
        "observed",
        random -> "x".repeat(random.nextInt(20)) + random.nextInt(100_000));
  }
}
