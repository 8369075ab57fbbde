package io.giveway.spark.internal.rolling;

import java.io.Serializable;

/**
 * The format of a rolling file.
 *
 * @param extension the file name extension, without {@code .gz}
 * @param header the first line of each file, or an empty string
 */
public record FileFormat(String extension, String header, boolean gzip) implements Serializable {
  public static final FileFormat JSON = new FileFormat("json", "", false);
}
