package io.baton.node.config;

/** Asks for a save once this many seconds have passed and at least this many changes were made. */
public record SavePoint(long seconds, long changes) {}
