package io.baton.node.command;

import io.baton.protocol.command.CommandSpec;

/** A command's declaration joined with its handler. */
public record Command(CommandSpec spec, Handler handler) {}
