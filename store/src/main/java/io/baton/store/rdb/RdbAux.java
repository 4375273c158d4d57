package io.baton.store.rdb;

/** A named value that an RDB file carries beside the data. The array is shared, not copied. */
@SuppressWarnings("ArrayRecordComponent")
public record RdbAux(String name, byte[] value) {}
