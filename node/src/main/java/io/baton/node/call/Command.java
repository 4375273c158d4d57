package io.baton.node.call;

import io.baton.node.stats.CommandStats;
import io.baton.protocol.command.CommandSpec;

/** A command's declaration joined with its handler and its totals. */
public record Command(CommandSpec spec, Handler handler, CommandStats stats) {}
