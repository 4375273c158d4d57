package io.baton.node.command;

/** Runs one command, whose number of arguments and slot have been checked, and writes its reply. */
@FunctionalInterface
public interface Handler {
  void run(Call call);
}
