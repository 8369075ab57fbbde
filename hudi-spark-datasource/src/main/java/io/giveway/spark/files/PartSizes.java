package io.giveway.spark.files;

/**
 * How large the parts of an upload are. They grow, so that a large file does not run out of
 * numbers.
 *
 * @param doubling after how many parts the size doubles
 * @param last S3's highest number of a part. No stream uses it, so that a commit has one for the
 *     tail.
 */
record PartSizes(long least, int doubling, int last) {
  private static final long LARGEST = 1 << 30;

  static PartSizes from(long least) {
    return new PartSizes(least, 1000, 10_000);
  }

  long of(int number) {
    return Math.min(LARGEST, Math.min(LARGEST, least) << ((number - 1) / doubling));
  }
}
