/**
 * The classic migration of slots, key by key, as Valkey's tools drive it with SETSLOT and MIGRATE.
 */
@NullMarked
package io.baton.node.migrate;

import org.jspecify.annotations.NullMarked;
