package io.baton.controller.model;

/**
 * The group of standalone nodes that a controller manages instead of a cluster.
 *
 * @param epoch the highest that a primary was seen with. A node below it lacks that one's writes
 */
public record StandaloneGroup(String id, long epoch) {}
