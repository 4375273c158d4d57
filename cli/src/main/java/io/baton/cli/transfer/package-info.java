/** The commands import, backup, restore and check. */
@NullMarked
package io.baton.cli.transfer;

import org.jspecify.annotations.NullMarked;
