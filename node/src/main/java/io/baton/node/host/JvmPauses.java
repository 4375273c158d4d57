package io.baton.node.host;

/**
 * How long the JVM has stopped all of its threads so far.
 *
 * @param safepointMillis the collections included, or 0 if the JVM does not say
 */
public record JvmPauses(long collectionMillis, long safepointMillis) {}
