package io.baton.node.host;

/**
 * What the operating system says about the node's process.
 *
 * @param availableBytes memory that the machine or control group can still give
 */
public record ProcessFacts(
    long pid,
    String os,
    long residentBytes,
    long availableBytes,
    long maxOpenFiles,
    long userCpuMicros,
    long systemCpuMicros) {}
