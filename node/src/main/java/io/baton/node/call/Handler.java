package io.baton.node.call;

import io.baton.protocol.command.CommandFlag;
import java.util.Set;

/** Runs one command, whose number of arguments and slot have been checked, and writes its reply. */
@FunctionalInterface
public interface Handler {
  void run(Call call);

  /** The handler of a command that may write, where the arguments tell whether it does. */
  interface Variable extends Handler {
    /** Which of WRITE, MAY_WRITE and DENYOOM apply to this call. */
    Set<CommandFlag> flags(Call call);
  }
}
