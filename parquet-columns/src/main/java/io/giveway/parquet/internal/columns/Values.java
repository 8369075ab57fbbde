package io.giveway.parquet.internal.columns;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType;

/**
 * A growing list of values in Parquet's PLAIN encoding, end to end. A binary value begins with its
 * length; a boolean takes a byte. Values are never changed or removed.
 */
public final class Values {
  /** The width of values that begin with their length. */
  static final int VARIABLE = -1;

  private final int width;
  private byte[] bytes = new byte[64];
  private int[] offsets = new int[16];
  private int count;

  /** A hash table of value indexes plus one, which covers the first {@link #hashed} values. */
  private int[] slots = new int[0];

  private int hashed;

  Values(PrimitiveType type) {
    width =
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> 4;
          case INT64, DOUBLE -> 8;
          case INT96 -> 12;
          case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
          case BINARY -> VARIABLE;
        };
  }

  public int count() {
    return count;
  }

  /** The array that holds the values. Adding a value may replace it. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where a value's content starts in {@link #bytes}, after its length if it has one. */
  public int start(int value) {
    return width == VARIABLE ? offsets[value] + 4 : offsets[value];
  }

  public int end(int value) {
    return offsets[value + 1];
  }

  public int asInt(int value) {
    return LittleEndian.getInt(bytes, offsets[value]);
  }

  public long asLong(int value) {
    return LittleEndian.getLong(bytes, offsets[value]);
  }

  public String asString(int value) {
    return new String(bytes, start(value), end(value) - start(value), StandardCharsets.UTF_8);
  }

  /** Returns where a value's encoding starts, or the total size for {@code value == count()}. */
  int offset(int value) {
    return offsets[value];
  }

  int size() {
    return offsets[count];
  }

  long heapBytes() {
    return bytes.length + 4L * (offsets.length + slots.length);
  }

  /** Adds a value, given without its length prefix, and returns its index. */
  int add(byte[] content, int from, int length) {
    if (width != VARIABLE && length != width) {
      throw new IllegalArgumentException(
          "A value of " + length + " bytes does not fit a column of " + width + " bytes");
    }
    reserve(1, length + 4L);
    int at = size();
    if (width == VARIABLE) {
      LittleEndian.putInt(bytes, at, length);
      at += 4;
    }
    System.arraycopy(content, from, bytes, at, length);
    offsets[count + 1] = at + length;
    return count++;
  }

  int add(Values other, int value) {
    return add(other.bytes, other.start(value), other.end(value) - other.start(value));
  }

  /** Adds {@code number} consecutive PLAIN values from {@code source[from..to)}. */
  void addPlain(byte[] source, int from, int to, int number) {
    reserve(number, to - from);
    int shift = size() - from;
    int at = from;
    for (int i = 1; i <= number; i++) {
      int length = width == VARIABLE ? 4 + LittleEndian.getInt(source, at) : width;
      if (length < 0 || length > to - at) {
        throw new ParquetDecodingException("A page is damaged: a value extends past its end");
      }
      at += length;
      offsets[count + i] = at + shift;
    }
    System.arraycopy(source, from, bytes, size(), at - from);
    count += number;
  }

  /** Returns the index of an equal value, which is added if there is none. */
  int intern(Values other, int value) {
    if (slots.length < 2 * (count + 1)) {
      slots = new int[Integer.highestOneBit(count + 8) * 8];
      hashed = 0;
    }
    for (; hashed < count; hashed++) {
      slots[slotOf(this, hashed)] = hashed + 1;
    }
    int slot = slotOf(other, value);
    if (slots[slot] == 0) {
      slots[slot] = add(other, value) + 1;
      hashed = count;
    }
    return slots[slot] - 1;
  }

  boolean same(int value, Values other, int otherValue) {
    return Arrays.equals(
        bytes,
        offsets[value],
        end(value),
        other.bytes,
        other.offsets[otherValue],
        other.end(otherValue));
  }

  /** Hashes a value's content. The hash is never persisted. */
  public int hash(int value) {
    return hash(bytes, start(value), end(value));
  }

  public static int hash(byte[] content, int from, int to) {
    long hash = (long) to - from;
    int at = from;
    for (; at + 8 <= to; at += 8) {
      hash = (hash ^ LittleEndian.getLong(content, at)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    for (; at < to; at++) {
      hash = hash * 257 + content[at];
    }
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32);
  }

  private int slotOf(Values other, int value) {
    int mask = slots.length - 1;
    int slot = other.hash(value) & mask;
    while (slots[slot] != 0 && !same(slots[slot] - 1, other, value)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  void reserve(int moreValues, long moreBytes) {
    if (count + moreValues >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Bytes.grown(offsets.length, count + moreValues + 1L));
    }
    if (size() + moreBytes > bytes.length) {
      bytes = Arrays.copyOf(bytes, Bytes.grown(bytes.length, size() + moreBytes));
    }
  }
}
