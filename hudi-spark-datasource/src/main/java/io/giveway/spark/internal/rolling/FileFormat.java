package io.giveway.spark.internal.rolling;

import java.io.Serializable;

/**
 * How lines become a file.
 *
 * @param extension without {@code .gz}
 * @param header the first line of each file; or empty text
 */
public record FileFormat(String extension, String header, boolean gzip) implements Serializable {
  public static final FileFormat JSON = new FileFormat("json", "", false);
}
