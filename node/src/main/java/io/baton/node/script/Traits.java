package io.baton.node.script;

import io.baton.node.call.CommandException;
import io.baton.protocol.command.CommandFlag;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/**
 * What is known of a script before it runs.
 *
 * @param declared false for a script without a shebang, which is checked command by command instead
 */
public record Traits(boolean declared, Set<ScriptFlag> flags) {
  public static final Traits UNDECLARED =
      new Traits(false, EnumSet.of(ScriptFlag.ALLOW_CROSS_SLOT_KEYS));

  private static final Set<CommandFlag> READS = EnumSet.noneOf(CommandFlag.class);
  private static final Set<CommandFlag> MAY_WRITE = EnumSet.of(CommandFlag.MAY_WRITE);
  private static final Set<CommandFlag> WRITES = EnumSet.of(CommandFlag.WRITE);
  private static final Set<CommandFlag> GROWS = EnumSet.of(CommandFlag.WRITE, CommandFlag.DENYOOM);

  /** Reads a script's shebang, if it has one. */
  public static Traits of(String source) {
    if (!Shebang.begins(source)) {
      return UNDECLARED;
    }
    if (source.indexOf('\n') < 0) {
      throw new CommandException("ERR Invalid script shebang");
    }
    Shebang shebang = Shebang.of(source, "ERR Invalid engine in script shebang");
    if (!shebang.isLua()) {
      throw new CommandException("ERR Could not find scripting engine '" + shebang.engine() + "'");
    }
    Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
    for (String option : shebang.options()) {
      if (!option.startsWith("flags=")) {
        throw new CommandException("ERR Unknown lua shebang option: " + option);
      }
      String list = option.substring("flags=".length());
      if (!list.isEmpty()) {
        Arrays.stream(list.split(",", -1)).map(Traits::flag).forEach(flags::add);
      }
    }
    return new Traits(true, flags);
  }

  public boolean has(ScriptFlag flag) {
    return flags.contains(flag);
  }

  /** The script is routed like a command with these flags. */
  public Set<CommandFlag> commandFlags() {
    if (!declared) {
      return MAY_WRITE;
    }
    if (has(ScriptFlag.NO_WRITES)) {
      return READS;
    }
    return has(ScriptFlag.ALLOW_OOM) ? WRITES : GROWS;
  }

  private static ScriptFlag flag(String word) {
    ScriptFlag flag = ScriptFlag.of(word);
    if (flag == null) {
      throw new CommandException("ERR Unexpected flag in script shebang: " + word);
    }
    return flag;
  }
}
