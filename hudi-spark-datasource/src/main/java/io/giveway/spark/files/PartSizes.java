package io.giveway.spark.files;

/**
 * The part sizes of a multipart upload. They grow, so that large files stay within S3's part limit.
 *
 * @param lastNumber S3's highest part number, which is reserved for the tail that a commit uploads
 */
record PartSizes(long minimum, int partsPerDoubling, int lastNumber) {
  private static final long LARGEST = 1 << 30;

  static PartSizes from(long minimum) {
    return new PartSizes(minimum, 1000, 10_000);
  }

  long of(int number) {
    return Math.min(LARGEST, Math.min(LARGEST, minimum) << ((number - 1) / partsPerDoubling));
  }
}
