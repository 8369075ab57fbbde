package io.giveway.utilities.internal.format;

import io.giveway.utilities.internal.config.Encodings;
import io.giveway.utilities.internal.rows.BadInputException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** A text file that may be compressed. It can be read more than once. */
public record TextFile(Path path, Configuration hadoop, Charset charset) {
  /** Returns the text that precedes the line number in a record's origin. */
  String place() {
    return path + ", line ";
  }

  BadInputException refusal(String reason) {
    return refusal(path, reason);
  }

  /** Returns the error for a file in which no row can be trusted. */
  public static BadInputException refusal(Object file, String reason) {
    return new BadInputException(
        "%s: %s. Nothing of this batch was committed. Correct the file, or move it out of the source folder."
            .formatted(file, reason));
  }

  /** Opens the text after any byte-order mark. Reading throws on bytes that the charset lacks. */
  Reader open() throws IOException {
    return Encodings.open(bytes(), charset);
  }

  /** Throws if the file starts with the magic bytes of a binary format, or with a NUL character. */
  public TextFile checked() throws IOException {
    try (InputStream in = bytes();
        Reader text = open()) {
      if (HexFormat.of()
          .formatHex(in.readNBytes(4))
          .matches("504b0304|50415231|4f626a01|d0cf11e0")) {
        throw refusal(
            "it is not text, but a binary file such as a spreadsheet, ZIP, Parquet or Avro");
      } else if (ArrayUtils.contains(new int[] {text.read(), text.read()}, 0)) {
        throw new CharacterCodingException(); // UTF-16 without a BOM decodes as UTF-8.
      }
    }
    return this;
  }

  private InputStream bytes() throws IOException {
    InputStream in = new BufferedInputStream(path.getFileSystem(hadoop).open(path));
    in.mark(2);
    boolean gzip = in.read() == 0x1F && in.read() == 0x8B;
    in.reset();
    if (gzip) {
      return new GzipCompressorInputStream(in, true);
    }
    CompressionCodec codec =
        path.getName().matches(".*\\.(bz2|deflate|snappy|lz4|zst)")
            ? new CompressionCodecFactory(hadoop).getCodec(path)
            : null;
    return codec == null ? in : codec.createInputStream(in);
  }
}
