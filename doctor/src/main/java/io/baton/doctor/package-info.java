/** Asks every node of a cluster how it is, and says what is wrong and how to mend it. */
@NullMarked
package io.baton.doctor;

import org.jspecify.annotations.NullMarked;
