package io.giveway.table.internal.files;

import io.giveway.parquet.internal.columns.FileLayout;
import io.giveway.parquet.internal.columns.StoredFile;
import io.giveway.table.internal.runtime.Threshold;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.io.SeekableDataInputStream;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.codec.ZstandardCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;

/** A file of Hudi's storage, for the Parquet engine. */
public record StorageFile(HoodieStorage storage, StoragePath path) implements StoredFile {
  /** One changed row rewrites its whole page, but smaller pages compress noticeably worse. */
  private static final int PAGE_ROWS = 4096;

  private static final int MAX_PAGE_BYTES = 256 * 1024;

  /** Returns the layout that Hudi's options ask for. */
  public static FileLayout layout(HoodieConfig config, StorageConfiguration<?> storage) {
    String codec = config.getStringOrDefault(HoodieStorageConfig.PARQUET_COMPRESSION_CODEC_NAME);
    int pageBytes = config.getIntOrDefault(HoodieStorageConfig.PARQUET_PAGE_SIZE);
    return new FileLayout(
        CompressionCodecName.fromConf(codec.isEmpty() ? null : codec),
        storage.unwrapAs(Configuration.class).getInt(ZstandardCodec.PARQUET_COMPRESS_ZSTD_LEVEL, 1),
        PAGE_ROWS,
        Math.min(pageBytes, MAX_PAGE_BYTES),
        config.getBooleanOrDefault(HoodieStorageConfig.PARQUET_DICTIONARY_ENABLED) ? pageBytes : 0,
        config.getIntOrDefault(HoodieStorageConfig.PARQUET_BLOCK_SIZE));
  }

  @Override
  public SeekableInputStream open(int bufferBytes) throws IOException {
    SeekableDataInputStream in = storage.openSeekable(path, bufferBytes, false);
    return new DelegatingSeekableInputStream(in) {
      @Override
      public long getPos() throws IOException {
        return in.getPos();
      }

      @Override
      public void seek(long position) throws IOException {
        in.seek(position);
      }
    };
  }

  @Override
  public OutputStream create() throws IOException {
    return storage.create(path, false);
  }

  @Override
  public void delete() throws IOException {
    storage.deleteFile(path);
  }

  @Override
  public boolean exceeds(Limit limit, long bytes) {
    return (switch (limit) {
          case LOADED_FILE -> Threshold.LOADED_FILE_BYTES;
          case KEPT_PAGES -> Threshold.KEPT_PAGES_BYTES;
          case WHOLE_CHUNK -> Threshold.WHOLE_CHUNK_BYTES;
          case KEPT_COLUMNS -> Threshold.KEPT_COLUMNS_BYTES;
        })
        .isPassedBy(bytes);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
