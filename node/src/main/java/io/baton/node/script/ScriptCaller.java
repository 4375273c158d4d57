package io.baton.node.script;

import io.baton.lua.vm.Invocation;
import io.baton.lua.vm.Value;

/** Runs the commands that a script calls. */
public interface ScriptCaller {
  /** Runs the command that the arguments spell. An error comes back as a table. */
  Value call(Invocation arguments);

  /** Whether the script's user may run that command. */
  boolean isPermitted(Invocation arguments);

  /** Chooses the protocol of the replies that the script gets. */
  void useResp3(boolean resp3);

  /** Chooses where its later writes go. */
  void replicate(boolean toLog, boolean toReplicas);
}
