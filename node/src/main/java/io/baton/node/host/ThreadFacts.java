package io.baton.node.host;

/**
 * What the node's thread, and the I/O threads for it, have done so far.
 *
 * @param turns how often its loop has polled the sockets
 * @param activeMicros its time on a processor, more finely than the two parts of that
 */
public record ThreadFacts(
    long turns,
    long activeMicros,
    long userCpuMicros,
    long systemCpuMicros,
    long relayedReads,
    long relayedWrites) {}
