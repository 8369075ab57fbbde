package io.giveway.parquet.internal.columns;

import java.util.Arrays;

/** Parquet's RLE/bit-packing hybrid encoding, for whole arrays of levels or dictionary ids. */
final class RleBitPackedHybrid {
  private static final int GROUP = 8;

  private RleBitPackedHybrid() {}

  static int bitWidth(int max) {
    return 32 - Integer.numberOfLeadingZeros(max);
  }

  /** Fills {@code out[from..to)} from the bytes at {@code start}. */
  static void decode(byte[] in, int start, int width, int[] out, int from, int to) {
    int at = start;
    int next = from;
    while (next < to) {
      int header = 0;
      for (int shift = 0; ; shift += 7) {
        byte part = in[at++];
        header |= (part & 0x7F) << shift;
        if (part >= 0) {
          break;
        }
      }
      int length = header >>> 1;
      if ((header & 1) == 0) {
        int value = 0;
        for (int shift = 0; shift < width; shift += 8) {
          value |= (in[at++] & 0xFF) << shift;
        }
        int end = next + Math.min(length, to - next);
        Arrays.fill(out, next, end, value);
        next = end;
      } else {
        int end = next + (int) Math.min((long) length * GROUP, to - next);
        unpack(in, at, width, out, next, end);
        at += length * width;
        next = end;
      }
    }
  }

  static void encode(int[] values, int from, int to, int width, Bytes out) {
    int packedFrom = from;
    int at = from;
    while (at < to) {
      int end = at + 1;
      while (end < to && values[end] == values[at]) {
        end++;
      }
      if (end - at < GROUP) {
        // Bit-packed values come in whole groups, so a run can start only at a group boundary.
        at = Math.min(to, at + GROUP);
        continue;
      }
      pack(values, packedFrom, at, width, out);
      putHeader((end - at) << 1, out);
      for (int shift = 0; shift < width; shift += 8) {
        out.put(values[at] >>> shift);
      }
      at = end;
      packedFrom = end;
    }
    pack(values, packedFrom, to, width, out);
  }

  private static void unpack(byte[] in, int start, int width, int[] out, int from, int to) {
    long mask = (1L << width) - 1;
    long buffer = 0;
    int bits = 0;
    int at = start;
    for (int i = from; i < to; i++) {
      for (; bits < width; bits += 8) {
        buffer |= (in[at++] & 0xFFL) << bits;
      }
      out[i] = (int) (buffer & mask);
      buffer >>>= width;
      bits -= width;
    }
  }

  /** Packs at most 63 groups under a header, as Parquet's own writer does. */
  private static void pack(int[] values, int from, int to, int width, Bytes out) {
    for (int first = from; first < to; first += 63 * GROUP) {
      int groups = Math.min(63, (to - first + GROUP - 1) / GROUP);
      putHeader(groups << 1 | 1, out);
      int at = out.extend(groups * width);
      byte[] array = out.array();
      long buffer = 0;
      int bits = 0;
      for (int i = first; i < first + groups * GROUP; i++) {
        buffer |= (i < to ? (long) values[i] : 0L) << bits;
        for (bits += width; bits >= 8; bits -= 8) {
          array[at++] = (byte) buffer;
          buffer >>>= 8;
        }
      }
    }
  }

  private static void putHeader(int header, Bytes out) {
    int rest = header;
    for (; rest >= 0x80; rest >>>= 7) {
      out.put(rest | 0x80);
    }
    out.put(rest);
  }
}
