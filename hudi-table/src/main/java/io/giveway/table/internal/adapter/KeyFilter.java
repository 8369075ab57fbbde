package io.giveway.table.internal.adapter;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.Values;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.apache.hudi.common.util.hash.Hash;
import org.apache.hudi.common.util.hash.MurmurHash;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of record keys in the serialized form of Hudi's dynamic filter, with one bit
 * vector. Hudi's class has no setting for the number of hashes, and serializes bit by bit.
 */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers wrap whole arrays.
record KeyFilter(ByteBuffer stored) {
  // Layout: header, capacity, key count, vector count, the header again, the bit vector.
  private static final int HASHES_AT = 4;
  private static final int HASH_TYPE_AT = 8;
  private static final int BITS_AT = 9;
  private static final int CAPACITY_AT = 13;
  private static final int KEYS_AT = 17;
  private static final int VECTORS_AT = 21;
  private static final int VECTOR_AT = 38;
  private static final int VERSION = -1;
  private static final MurmurHash MURMUR = new MurmurHash();

  /**
   * Creates an empty filter with the given false positive rate at its capacity. Its size is capped
   * at what {@code maxKeys} need; the number of hashes is the best one for that size.
   */
  static KeyFilter sized(int capacity, double rate, int maxKeys) {
    double ln2 = Math.log(2);
    int bits =
        (int) Math.max(8, Math.ceil(Math.min(capacity, maxKeys) * -Math.log(rate) / (ln2 * ln2)));
    int hashes = (int) Math.max(1, Math.round(ln2 * bits / capacity));
    ByteBuffer stored = ByteBuffer.allocate(VECTOR_AT + (int) ((bits + 7L) / 8));
    stored.putInt(VERSION).putInt(hashes).put((byte) Hash.MURMUR_HASH).putInt(bits);
    stored.putInt(capacity).putInt(0).putInt(1);
    stored.put(stored.array(), 0, CAPACITY_AT);
    return new KeyFilter(stored);
  }

  /** Parses a filter. Returns null for any other form, such as one with several vectors. */
  static @Nullable KeyFilter parse(String text) {
    ByteBuffer stored = ByteBuffer.wrap(Base64.getDecoder().decode(text));
    boolean known =
        stored.capacity() > VECTOR_AT
            && stored.getInt(0) == VERSION
            && stored.get(HASH_TYPE_AT) == Hash.MURMUR_HASH
            && stored.getInt(VECTORS_AT) == 1
            && stored.capacity() == VECTOR_AT + (stored.getInt(BITS_AT) + 7L) / 8;
    return known ? new KeyFilter(stored) : null;
  }

  int capacity() {
    return stored.getInt(CAPACITY_AT);
  }

  /** How many keys were added, including those whose rows are gone. */
  int keys() {
    return stored.getInt(KEYS_AT);
  }

  /** Adds the keys of the rows from {@code from} on. */
  void add(Column keys, int from) {
    byte[] array = stored.array();
    int hashes = stored.getInt(HASHES_AT);
    int bits = stored.getInt(BITS_AT);
    Values values = keys.values();
    for (int row = from; row < keys.rows(); row++) {
      int start = values.start(keys.valueOf(row));
      int length = values.end(keys.valueOf(row)) - start;
      int hash = 0;
      for (int i = 0; i < hashes; i++) {
        hash = MURMUR.hash(values.bytes(), start, length, hash);
        int bit = Math.abs(hash % bits);
        array[VECTOR_AT + (bit >>> 3)] |= (byte) (1 << (bit & 7));
      }
    }
    stored.putInt(KEYS_AT, keys() + keys.rows() - from);
  }

  String serialize() {
    return Base64.getEncoder().encodeToString(stored.array());
  }
}
