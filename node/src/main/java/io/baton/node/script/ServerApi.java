package io.baton.node.script;

import static io.baton.lua.vm.Nil.NIL;
import static java.util.Objects.requireNonNull;

import io.baton.lua.vm.Heap;
import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.LuaError;
import io.baton.lua.vm.Num;
import io.baton.lua.vm.Str;
import io.baton.lua.vm.Table;
import io.baton.lua.vm.Value;
import io.baton.protocol.Version;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The table that scripts know as {@code redis} and as {@code server}. */
final class ServerApi {
  private static final List<String> LOG_LEVELS = List.of("DEBUG", "VERBOSE", "NOTICE", "WARNING");
  private static final List<BiConsumer<Logger, String>> LOGGED_AS =
      List.of(Logger::trace, Logger::debug, Logger::info, Logger::warn);
  private static final int MAX_LOGGED_BYTES = 1024;
  private static final int TO_LOG = 1;
  private static final int TO_REPLICAS = 2;

  /** The release of Valkey whose API this is. */
  private static final String VALKEY_VERSION = "9.1.0";

  private final Logger logger;
  private @Nullable ScriptCaller caller;

  ServerApi(Logger logger) {
    this.logger = logger;
  }

  static void publish(Table globals, Table api) {
    globals.put("redis", api);
    globals.put("server", api);
  }

  void setCaller(ScriptCaller caller) {
    this.caller = caller;
  }

  /** The part that a library may also use while it loads. */
  Table forLoading(Heap heap) {
    Table api = new Table(heap);
    api.define("log", this::log);
    for (int level = 0; level < LOG_LEVELS.size(); level++) {
      api.put("LOG_" + LOG_LEVELS.get(level), new Num(level));
    }
    api.put("SERVER_NAME", new Str("baton"));
    putVersion(api, "REDIS_VERSION", Version.REDIS);
    putVersion(api, "VALKEY_VERSION", VALKEY_VERSION);
    return api;
  }

  Table forRunning(Heap heap, Program.Kind kind) {
    Table api = forLoading(heap);
    api.define("call", this::call);
    api.define("pcall", call -> call.result(client().call(call)));
    api.define("error_reply", ServerApi::errorReply);
    api.define("status_reply", ServerApi::statusReply);
    api.define("sha1hex", ServerApi::sha1);
    api.define("setresp", this::setProtocol);
    api.define("set_repl", this::setReplication);
    api.define("acl_check_cmd", call -> call.result(client().isPermitted(call)));
    api.put("REPL_NONE", new Num(0));
    api.put("REPL_AOF", new Num(TO_LOG));
    api.put("REPL_SLAVE", new Num(TO_REPLICAS));
    api.put("REPL_REPLICA", new Num(TO_REPLICAS));
    api.put("REPL_ALL", new Num(TO_LOG | TO_REPLICAS));
    if (kind == Program.Kind.SCRIPT) {
      api.define("replicate_commands", call -> call.result(true));
      // These two act only under a debugger.
      api.define("breakpoint", call -> call.result(false));
      api.define("debug", _ -> {});
    }
    return api;
  }

  private ScriptCaller client() {
    return requireNonNull(caller);
  }

  private void call(Invocation call) {
    Value reply = client().call(call);
    if (reply instanceof Table table && !table.get(Tables.ERROR).isNil()) {
      throw new LuaError(reply);
    }
    call.result(reply);
  }

  private static void errorReply(Invocation call) {
    if (!(onlyArgument(call) instanceof Str message)) {
      call.result(wrongArguments(call));
      return;
    }
    String text =
        message.text().replaceFirst("^-", "").replaceFirst("(?<![\\r\\n])[\\r\\n]++\\z", "");
    call.result(Tables.error(call.heap(), text.contains(" ") ? text : "ERR " + text));
  }

  private static void statusReply(Invocation call) {
    call.result(
        onlyArgument(call) instanceof Str status
            ? Tables.table(call.heap(), Tables.STATUS, status)
            : wrongArguments(call));
  }

  private static Value onlyArgument(Invocation call) {
    return call.count() == 1 ? call.get(1) : NIL;
  }

  private static Table wrongArguments(Invocation call) {
    return Tables.error(call.heap(), "ERR wrong number or type of arguments");
  }

  private static void sha1(Invocation call) {
    require(call, call.count() == 1, "wrong number of arguments");
    String text = call.get(1).isText() ? call.string(1) : "";
    call.heap().spend(text.length());
    call.result(LuaText.sha1(text));
  }

  private void setProtocol(Invocation call) {
    require(call, call.count() == 1, "server.setresp() requires one argument.");
    long version = integerOrZero(call);
    require(call, version == 2 || version == 3, "RESP version must be 2 or 3.");
    client().useResp3(version == 3);
  }

  private void setReplication(Invocation call) {
    require(call, call.count() == 1, "server.set_repl() requires one argument.");
    long targets = integerOrZero(call);
    require(
        call,
        (targets & ~(TO_LOG | TO_REPLICAS)) == 0,
        "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
    client().replicate((targets & TO_LOG) != 0, (targets & TO_REPLICAS) != 0);
  }

  private void log(Invocation call) {
    require(call, call.count() >= 2, "server.log() requires two arguments or more.");
    require(
        call, call.asNumber(call.get(1)) != null, "First argument must be a number (log level).");
    long level = call.integer(1);
    require(call, level >= 0 && level < LOGGED_AS.size(), "Invalid log level.");
    StringJoiner line = new StringJoiner(" ");
    for (int i = 2; i <= call.count() && line.length() < MAX_LOGGED_BYTES; i++) {
      if (call.get(i).isText()) {
        String text = call.string(i);
        line.add(text.substring(0, Math.min(text.length(), MAX_LOGGED_BYTES - line.length())));
      }
    }
    call.heap().spend(MAX_LOGGED_BYTES);
    LOGGED_AS.get((int) level).accept(logger, "Script: " + LuaText.decode(line.toString()));
  }

  private static long integerOrZero(Invocation call) {
    return call.asNumber(call.get(1)) == null ? 0 : call.integer(1);
  }

  private static void require(Invocation call, boolean condition, String complaint) {
    if (!condition) {
      throw Tables.failure(call, complaint);
    }
  }

  /** The number has a byte for each part of the version. */
  private static void putVersion(Table api, String name, String version) {
    int number = 0;
    for (String part : version.split("\\.", -1)) {
      number = number << Byte.SIZE | Integer.parseInt(part);
    }
    api.put(name, new Str(version));
    api.put(name + "_NUM", new Num(number));
  }
}
