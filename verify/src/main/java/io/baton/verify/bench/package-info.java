/** The benchmark that bin/benchmark runs: Baton beside Valkey and Redis, as real processes. */
@NullMarked
package io.baton.verify.bench;

import org.jspecify.annotations.NullMarked;
