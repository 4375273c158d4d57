package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.store.bytes.Integers;
import io.baton.store.bytes.Slice;

/**
 * Reads the items of a listpack, or of the ziplist or zipmap that older files have in its place.
 * Whatever is wrong with one has been refused by the time {@link #hasNext} says no.
 */
abstract sealed class ItemReader permits ListpackReader, ZiplistReader, ZipmapReader {
  static final int END = 0xff;

  /** The count in a header that stands for "this many or more". */
  static final int UNKNOWN_COUNT = 0xffff;

  private final String name;
  private final RdbInput source;
  private final Slice blob;
  private int position;
  private int declaredCount;
  private int count;

  /** The source is where the blob came from, and gives errors their offset. */
  ItemReader(String name, Slice blob, RdbInput source) {
    this.name = name;
    this.blob = blob;
    this.source = source;
  }

  final boolean hasNext() throws RdbException {
    if (peek() != END) {
      return true;
    }
    check(position == blob.length() - 1, "ends early");
    check(declaredCount == count || declaredCount == UNKNOWN_COUNT, "has the wrong count");
    return false;
  }

  /** The next item, a number being spelled out. It is valid for as long as the blob. */
  final Slice next() throws RdbException {
    check(hasNext(), "lacks an item");
    countItem();
    return decode();
  }

  final void countItem() {
    count++;
  }

  long nextInteger() throws RdbException {
    Slice item = next();
    check(Integers.isInteger(item), "has text in place of a number");
    return Integers.parse(item);
  }

  abstract Slice decode() throws RdbException;

  final void readTotalBytes() throws RdbException {
    check(signed(Integer.BYTES) == blob.length(), "has the wrong size");
  }

  final void readCount() throws RdbException {
    expectCount((int) signed(Short.BYTES) & UNKNOWN_COUNT);
  }

  final void expectCount(int items) {
    declaredCount = items;
  }

  final int position() {
    return position;
  }

  final int unsignedByte() throws RdbException {
    return blob.array()[take(1)] & 0xff;
  }

  /** A little-endian number. */
  final long signed(int width) throws RdbException {
    return RdbInput.littleEndian(blob.array(), take(width), width);
  }

  final Slice string(long length) throws RdbException {
    return new Slice().set(blob.array(), take(length), (int) length);
  }

  static Slice spell(long number) {
    return Slice.of(Long.toString(number).getBytes(US_ASCII));
  }

  final void check(boolean sound, String otherwise) throws RdbException {
    if (!sound) {
      throw damage(otherwise);
    }
  }

  final RdbException damage(String what) {
    return source.error("a " + name + " " + what);
  }

  final int peek() throws RdbException {
    int next = unsignedByte();
    position--;
    return next;
  }

  private int take(long length) throws RdbException {
    check(length >= 0 && length <= blob.length() - position, "runs past its end");
    position += (int) length;
    return blob.offset() + position - (int) length;
  }
}
