package io.baton.node.command;

import io.baton.node.diagnostics.CommandStats;
import io.baton.protocol.command.CommandSpec;

/** A command's declaration joined with its handler and its totals. */
public record Command(CommandSpec spec, Handler handler, CommandStats stats) {}
