package io.giveway.parquet.internal.columns;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * Compresses and decompresses pages, for one thread. It calls zstd directly: Parquet's zstd codec
 * sets up a native stream for each page, which costs more than compressing a small page.
 */
final class Compression implements AutoCloseable {
  private static final Configuration DEFAULTS = new Configuration(false);

  private final CodecFactory codecs = new CodecFactory(DEFAULTS, 64 * 1024);
  private @Nullable ZstdCompressCtx compressor;
  private @Nullable ZstdDecompressCtx decompressor;
  private byte[] compressed = new byte[0];
  private byte[] decompressed = new byte[0];

  /** The result is valid until the next call, and while {@code page} is unchanged. */
  BytesInput compress(FileLayout layout, byte[] page, int length) throws IOException {
    if (layout.codec() != CompressionCodecName.ZSTD) {
      return codecs.getCompressor(layout.codec()).compress(BytesInput.from(page, 0, length));
    }
    long bound = Zstd.compressBound(length);
    if (compressed.length < bound) {
      compressed = new byte[Bytes.grown(compressed.length, bound)];
    }
    compressor = Objects.requireNonNullElseGet(compressor, ZstdCompressCtx::new);
    int size =
        compressor
            .setLevel(layout.zstdLevel())
            .compressByteArray(compressed, 0, compressed.length, page, 0, length);
    return BytesInput.from(compressed, 0, size);
  }

  /** Returns an array that starts with the page, and is valid until the next call. */
  byte[] decompress(CompressionCodecName codec, byte[] source, int from, int length, int size)
      throws IOException {
    if (decompressed.length < size) {
      decompressed = new byte[Bytes.grown(decompressed.length, size)];
    }
    int got;
    if (codec == CompressionCodecName.ZSTD) {
      decompressor = Objects.requireNonNullElseGet(decompressor, ZstdDecompressCtx::new);
      got = decompressor.decompressByteArray(decompressed, 0, size, source, from, length);
    } else {
      BytesInput page =
          codecs.getDecompressor(codec).decompress(BytesInput.from(source, from, length), size);
      got = size == 0 ? 0 : page.toInputStream().readNBytes(decompressed, 0, size);
    }
    if (got != size) {
      throw new ParquetDecodingException(
          "A page is damaged: it decompresses to %d bytes, but its header says %d"
              .formatted(got, size));
    }
    return decompressed;
  }

  /** Frees native memory. The object can be used again, and must then be closed again. */
  @Override
  public void close() {
    codecs.release();
    Optional.ofNullable(compressor).ifPresent(ZstdCompressCtx::close);
    Optional.ofNullable(decompressor).ifPresent(ZstdDecompressCtx::close);
    compressor = null;
    decompressor = null;
  }
}
