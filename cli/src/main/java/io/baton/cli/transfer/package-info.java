/**
 * Data on its way in and out: {@code baton import}, {@code backup}, {@code restore}, {@code check}.
 */
@NullMarked
package io.baton.cli.transfer;

import org.jspecify.annotations.NullMarked;
