package io.baton.node.stream;

/**
 * A place in a replication stream.
 *
 * @param replicationId offsets compare only under one ID
 * @param offset how many bytes of the stream lie before this place
 * @param database the database that the stream has selected there
 */
public record Position(String replicationId, long offset, int database) {}
