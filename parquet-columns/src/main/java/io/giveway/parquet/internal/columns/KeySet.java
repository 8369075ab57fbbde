package io.giveway.parquet.internal.columns;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Types;

/** A set of record keys to look up in files. Thread-safe for lookups once all are added. */
public final class KeySet {
  private final Values keys =
      new Values(Types.required(PrimitiveType.PrimitiveTypeName.BINARY).named("key"));
  private int[] slots = new int[16];
  private int[] hashes = new int[16];

  /** Adds a key if it is not present yet, and returns its index. */
  public int add(String key) {
    byte[] content = key.getBytes(StandardCharsets.UTF_8);
    int hash = Values.hash(content, 0, content.length);
    int slot = slotOf(hash, content, 0, content.length);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    int number = keys.add(content, 0, content.length);
    slots[slot] = number + 1;
    hashes[slot] = hash;
    if (4 * keys.count() > slots.length) {
      grow();
    }
    return number;
  }

  /** Returns the index of the key in the given row of a key column, or -1 if it is absent. */
  public int find(Column column, int row) {
    int value = column.valueOf(row);
    return find(column.values.hash(value), column.values, value);
  }

  public int find(String key) {
    byte[] content = key.getBytes(StandardCharsets.UTF_8);
    return slots[slotOf(Values.hash(content, 0, content.length), content, 0, content.length)] - 1;
  }

  public int size() {
    return keys.count();
  }

  public String key(int number) {
    return keys.asString(number);
  }

  /** Returns the index of the key that equals a value with the given hash, or -1. */
  int find(int hash, Values values, int value) {
    if (slots[hash & (slots.length - 1)] == 0) {
      return -1;
    }
    return slots[slotOf(hash, values.bytes(), values.start(value), values.end(value))] - 1;
  }

  private int slotOf(int hash, byte[] content, int from, int to) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int key = slots[slot] - 1;
      if (hashes[slot] == hash
          && Arrays.equals(keys.bytes(), keys.start(key), keys.end(key), content, from, to)) {
        break;
      }
    }
    return slot;
  }

  private void grow() {
    slots = new int[4 * slots.length];
    hashes = new int[slots.length];
    for (int key = 0; key < keys.count(); key++) {
      int hash = keys.hash(key);
      int slot = slotOf(hash, keys.bytes(), keys.start(key), keys.end(key));
      slots[slot] = key + 1;
      hashes[slot] = hash;
    }
  }
}
