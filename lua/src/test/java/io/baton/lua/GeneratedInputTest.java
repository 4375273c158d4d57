package io.baton.lua;

import static io.baton.lua.vm.Nil.NIL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.lua.vm.Bool;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;

class GeneratedInputTest {
  private static final String EQUAL =
      """
      local function equal(a, b)
        if type(a) ~= 'table' or type(b) ~= 'table' then return a == b end
        for k, v in pairs(a) do if not equal(v, b[k]) then return false end end
        for k in pairs(b) do if a[k] == nil then return false end end
        return true
      end
      """;

  record Sum(String source, double value) {}

  @Property(seed = "1", tries = 3000)
  void anyRunOfTokensIsRefusedOrRuns(@ForAll("tokenRuns") String source) {
    Sandbox lua = new Sandbox();
    try {
      lua.start("local a, f = {1}, function(...) return ... end " + source);
      lua.machine.run(1000);
    } catch (LuaError error) {
      assertThat(error.getMessage()).matches("(?s)t:\\d+: .+");
    }
  }

  @Property(seed = "2", tries = 500)
  void arithmeticAgreesWithJava(@ForAll("sums") Sum sum) {
    Num result = (Num) new Sandbox().call("return " + sum.source());

    assertThat(result.value() + 0.0).isEqualTo(sum.value() + 0.0);
  }

  @Property(seed = "3", tries = 300)
  void codecsGiveBackWhatTheyWereGiven(@ForAll("literals") String literal) {
    String source =
        EQUAL
            + "local v = "
            + literal
            + " return equal(v, cjson.decode(cjson.encode(v))) and equal(v,"
            + " cmsgpack.unpack(cmsgpack.pack(v)))";

    assertThat(new Sandbox().run(source)).isEqualTo("true");
  }

  @Property(seed = "4", tries = 300)
  void structAndQuotingKeepEveryByte(@ForAll byte[] bytes, @ForAll int whole, @ForAll double real) {
    String source =
        """
        local s, i, d = ...
        local s2, i2, d2 = struct.unpack('!>Hc0i<d', struct.pack('!>Hc0i<d', #s, s, i, d))
        return s == s2 and i == i2 and d == d2 and loadstring(('return %q'):format(s))() == s
        """;

    Value same =
        new Sandbox()
            .call(source, new Str(new String(bytes, ISO_8859_1)), new Num(whole), new Num(real));

    assertThat(same).isSameAs(Bool.TRUE);
  }

  @Property(seed = "5", tries = 2000)
  void damagedInputIsAnErrorThatAScriptCanCatch(
      @ForAll("noise") String noise, @ForAll("noise") String more) {
    String source =
        """
        local a, b = ...
        for _, f in ipairs{cmsgpack.unpack, string.find, string.gsub, string.format, struct.unpack} do
          pcall(f, a, b, 1)
        end
        local ok, result = pcall(cjson.decode, a)
        return ok or type(result) == 'string'
        """;

    assertThat(new Sandbox().call(source, new Str(noise), new Str(more))).isSameAs(Bool.TRUE);
  }

  @Property(seed = "6", tries = 200)
  void tableAgreesWithAMap(@ForAll @Size(max = 400) List<Byte> steps) {
    Table table = new Table(new Sandbox().machine.heap());
    Map<String, String> model = new HashMap<>();
    for (byte step : steps) {
      Value key = step % 3 == 0 ? new Str("k" + step % 20) : new Num(Math.abs(step) % 40);
      table.set(key, step < -40 ? NIL : new Num(step));
      model.compute(key.text(), (_, _) -> step < -40 ? null : Byte.toString(step));
    }

    Map<String, String> found = new HashMap<>();
    for (int at = table.advance(Table.END); at != Table.END; at = table.advance(at)) {
      assertThat(found.put(table.keyAt(at).text(), table.get(table.keyAt(at)).text())).isNull();
    }
    assertThat(found).isEqualTo(model);
    assertThat(table.get(table.length() + 1).isNil()).isTrue();
    assertThat(table.length() == 0 || !table.get(table.length()).isNil()).isTrue();
  }

  @Provide
  Arbitrary<String> tokenRuns() {
    String tokens =
        "a f a f a.b f(a) a= local return if then else end for in do while repeat until break"
            + " function ( ) { } [ ] [[ ]] = , ; : . .. ... + - # == < and or not nil 1 0x 1e 'x'"
            + " \" \\ -- \n";
    return Arbitraries.of(tokens.split(" ", -1))
        .list()
        .ofMaxSize(9)
        .map(run -> String.join(" ", run));
  }

  @Provide
  Arbitrary<Sum> sums() {
    return Arbitraries.recursive(
        () -> Arbitraries.integers().between(1, 99).map(n -> new Sum(n.toString(), n)),
        inner ->
            Combinators.combine(inner, inner, Arbitraries.integers().between(1, 9))
                .as(
                    (a, b, n) ->
                        new Sum(
                            "(%s - -%s * %d - %d / 2 ^ 2)".formatted(a.source(), b.source(), n, n),
                            a.value() + b.value() * n - n / 4.0)),
        0,
        5);
  }

  @Provide
  Arbitrary<String> literals() {
    Arbitrary<String> strings =
        Arbitraries.integers()
            .between(0, 255)
            .map(code -> "\\" + code)
            .list()
            .ofMaxSize(40)
            .map(codes -> "'" + String.join("", codes) + "'");
    Arbitrary<String> numbers = Arbitraries.longs().between(-1L << 38, 1L << 38).map(n -> n + "/4");
    return Arbitraries.recursive(
        () -> Arbitraries.oneOf(strings, numbers, Arbitraries.of("true", "false")),
        inner ->
            Arbitraries.oneOf(
                    inner,
                    Combinators.combine(strings, inner).as((k, v) -> "{[" + k + "]=" + v + "}"))
                .list()
                .ofMaxSize(4)
                .map(items -> "{" + String.join(",", items) + "}"),
        0,
        3);
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.strings()
        .withChars("[]{}()\"\\u:,%^$*+-?.019abcdfisx!<\0\u0081\u0092\u00a2\u00cb\u00db\u00dd\u00ff")
        .ofMaxLength(12);
  }
}
