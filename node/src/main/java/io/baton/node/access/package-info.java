/**
 * Users and their rights, and who may use the cluster bus. Names, patterns and passwords are any
 * bytes, so texts here have one byte in each character.
 */
@NullMarked
package io.baton.node.access;

import org.jspecify.annotations.NullMarked;
