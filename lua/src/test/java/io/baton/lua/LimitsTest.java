package io.baton.lua;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  private final Sandbox lua = new Sandbox();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "table.sort({1, 2, 3}, function() while true do end end)",
        "('x'):gsub('.', function() while true do end end)",
        "return setmetatable({}, {__index = function() while true do end end}).x",
        "return setmetatable({}, {__concat = function() while true do end end}) .. 'x'",
        "coroutine.wrap(function() while true do end end)()",
        "xpcall(error, function() while true do end end)",
        "local function f() return f() end f()",
        "return ('a'):rep(60):find(('a*'):rep(30) .. 'b')",
        "return ('a'):rep(60):gsub(('a-'):rep(30) .. 'b', '')",
      })
  void endlessScriptIsPausedAndCanBeDropped(String source) {
    lua.start(source);
    for (int turn = 0; turn < 100; turn++) {
      assertThat(lua.machine.run(1000)).isFalse();
    }
    lua.machine.reset();

    assertThat(lua.run("return 1 + 1")).isEqualTo("2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "return ('x'):rep(2^30)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local t = {} for i = 1, 1e9 do t['k' .. i] = true end",
        "local t while true do t = {t} end",
        "local f while true do local g = f f = function() return g end end",
        "local t = {} while true do pcall(function() t[#t + 1] = ('x'):rep(1e5) end) end",
        "local function f() coroutine.wrap(f)() end f()",
        "local function f(...) f(...) end f(unpack({}, 1, 7000))",
        "local t = {} while true do t[#t + 1] = ('x'):rep(1e5):gmatch('.') end",
        "local t = {} while true do t[#t + 1] = loadstring(('a = 1 '):rep(100)) end",
        "local t = {1} for i = 1, 60 do t = {t, t} end return cjson.encode(t)",
        "local t = {} for i = 1, 16 do t[i] = t end return cmsgpack.pack(t)",
        "local s = ('x'):rep(1e5) local function f() s:gsub('$', f) end f()",
        "return loadstring(('a = 1 '):rep(1e6))",
        "return load(function() return ('-'):rep(1e4) end)",
      })
  void scriptThatKeepsTooMuchIsEnded(String source) {
    assertThat(lua.run(source)).isEqualTo("error: not enough memory");
    assertThat(lua.run("return #('x'):rep(1e6)")).isEqualTo("1000000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kept .. 'x'", "('y'):rep(6e6)", "cjson.decode(json)"})
  void oneStepCannotTakeTheLimitAgain(String making) {
    String source =
        "local kept, json = ('k'):rep(6e6), '[' .. ('{},'):rep(4e4) .. '1]' local t = " + making;
    assertThat(lua.run(source)).isEqualTo("error: not enough memory");
    assertThat(lua.machine.heap().used()).isLessThan(Sandbox.MEMORY_BYTES / 8 * 9);
  }

  @Test
  void aHostWithoutRoomEndsOnlyAScriptThatKeepsMuch() {
    lua.machine.heap().askForRoom(_ -> false);
    assertThat(lua.run("for i = 1, 100 do local s = ('x'):rep(1e6) end return 1")).isEqualTo("1");
    assertThat(lua.run("local t = {} for i = 1, 6 do t[i] = ('x'):rep(1e6) end"))
        .isEqualTo("error: not enough memory");
  }

  @Test
  void aLongStringIsJoinedInOrder() {
    String source =
        """
        local parts = {}
        for i = 1, 30000 do parts[i] = i % 10000 == 0 and ('x'):rep(1e5) or i end
        return (table.concat(parts, ','):gsub(',29999,', ';'))
        """;
    String expected =
        IntStream.rangeClosed(1, 30_000)
            .mapToObj(i -> i % 10_000 == 0 ? "x".repeat(100_000) : Integer.toString(i))
            .collect(Collectors.joining(","));
    assertThat(lua.run(source)).isEqualTo(expected.replace(",29999,", ";"));
  }

  @Test
  void garbageIsNotHeldAgainstAScript() {
    String source =
        "local kept = ('k'):rep(4e6) for i = 1, 500 do local t = {('x'):rep(1e6)} end return #kept";

    assertThat(lua.run(source)).isEqualTo("4000000");
  }

  @Test
  void longStringCountsOnceHoweverOftenItIsStored() {
    String source =
        "local s, t = ('x'):rep(1e6), {} for i = 1, 1000 do t[i] = s end collectgarbage() return"
            + " #t";

    assertThat(lua.run(source)).isEqualTo("1000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "{", "-(", "not ", "function() return ", "2^", "'a'..", "f(", "t["})
  void deepNestingIsASyntaxError(String opening) {
    assertThat(lua.run("return " + opening.repeat(10_000))).endsWith("too many syntax levels");
  }

  @Test
  void longChainsAreNotNesting() {
    assertThat(lua.run("return 0" + "+1".repeat(10_000))).isEqualTo("10000");
    assertThat(lua.run("local t = {v = 1} t.t = t return t" + ".t".repeat(10_000) + ".v"))
        .isEqualTo("1");
    assertThat(lua.run("if false then " + "elseif nil then ".repeat(5000) + "else return 3 end"))
        .isEqualTo("3");
  }

  @Test
  void deepDataDoesNotUseTheJavaStack() {
    String json =
        """
        cjson.decode_max_depth(1e6) cjson.encode_max_depth(1e6)
        return #cjson.encode(cjson.decode(('['):rep(2e4) .. '1' .. (']'):rep(2e4)))
        """;

    assertThat(lua.run(json)).isEqualTo("40001");
    assertThat(lua.run("return cmsgpack.unpack(('\\145'):rep(1e5))")).contains("nested more than");
    assertThat(lua.run("return #('a'):rep(2e4):match(('a?'):rep(2e4))")).isEqualTo("20000");
  }

  @Test
  void endlessRecursionThroughBuiltinsIsAnError() {
    assertThat(
            lua.run(
                "local t = setmetatable({}, {__index = function(t, k) return t[k] + 1 end}) return"
                    + " t.x"))
        .endsWith("stack overflow");
    assertThat(lua.run("local function f() table.sort({1, 2}, f) end f()"))
        .endsWith("stack overflow");
  }

  @Test
  void errorsNameTheirLineWhateverEndsTheLines() {
    assertThat(lua.run("local a\r\n--[[\r\n]]\n\nreturn a.b"))
        .startsWith("error: t:5: attempt to index local 'a'");
  }

  @Test
  void clockIsTheOneGiven() {
    assertThat(lua.run("return os.clock()")).isEqualTo("12.5");
  }
}
