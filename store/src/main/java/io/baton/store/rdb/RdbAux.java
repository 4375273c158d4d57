package io.baton.store.rdb;

import io.baton.store.bytes.Bytes;

/** A named value that an RDB file carries beside the data. The array is shared, not copied. */
public record RdbAux(String name, Bytes value) {}
