package io.giveway.parquet.internal.columns;

import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How new pages and row groups are written.
 *
 * @param pageBytes the size before compression at which a page ends
 * @param dictionaryBytes the most that a dictionary may take; zero for no dictionaries
 * @param rowGroupBytes the size on storage at which a row group ends
 */
public record FileLayout(
    CompressionCodecName codec,
    int zstdLevel,
    int pageRows,
    int pageBytes,
    int dictionaryBytes,
    long rowGroupBytes) {}
