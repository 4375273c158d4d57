package io.baton.node.stream;

/**
 * A place in a replication stream.
 *
 * @param history the stream's ID; offsets compare only within one history
 * @param offset how many bytes of the stream lie before this place
 * @param database the database that the stream has selected there
 */
public record Position(String history, long offset, int database) {}
