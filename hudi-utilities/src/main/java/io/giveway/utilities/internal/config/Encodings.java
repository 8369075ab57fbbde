package io.giveway.utilities.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Turns the bytes of users' files into text. */
public final class Encodings {
  private Encodings() {}

  /** A byte-order mark overrides the charset. The reader throws on bytes that it cannot decode. */
  public static Reader open(InputStream bytes, Charset charset) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    return new InputStreamReader(
        in, (in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : charset).newDecoder());
  }
}
