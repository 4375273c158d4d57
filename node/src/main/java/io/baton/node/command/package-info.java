/**
 * What the handlers of several families share. Each family of commands has a package below this
 * one.
 */
@NullMarked
package io.baton.node.command;

import org.jspecify.annotations.NullMarked;
