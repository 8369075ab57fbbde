package io.giveway.table.internal.adapter;

import static org.apache.hudi.avro.HoodieBloomFilterWriteSupport.HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY;
import static org.apache.hudi.avro.HoodieBloomFilterWriteSupport.HOODIE_BLOOM_FILTER_TYPE_CODE;
import static org.apache.hudi.avro.HoodieBloomFilterWriteSupport.HOODIE_MAX_RECORD_KEY_FOOTER;
import static org.apache.hudi.avro.HoodieBloomFilterWriteSupport.HOODIE_MIN_RECORD_KEY_FOOTER;
import static org.apache.hudi.avro.HoodieBloomFilterWriteSupport.OLD_HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.Values;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.bloom.BloomFilter;
import org.apache.hudi.common.bloom.BloomFilterTypeCode;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.io.storage.HoodieFileWriterFactory;
import org.jspecify.annotations.Nullable;

/** Builds Hudi's footer entries about a base file's record keys: range and Bloom filter. */
public final class KeyFooter {
  private static final String DYNAMIC = BloomFilterTypeCode.DYNAMIC_V0.name();
  private static final int SPARE_KEYS = 256;

  private KeyFooter() {}

  /**
   * Returns the footer entries of a new file.
   *
   * @param others entries to keep, such as the schema; any about record keys are replaced
   * @param keys the file's {@code _hoodie_record_key}, without nulls
   */
  public static Map<String, String> of(
      Map<String, String> others, Column keys, HoodieConfig config) {
    return next(others, keys, config, null, 0);
  }

  /**
   * Returns the footer entries of a file's next version, whose first {@code oldRows} keys come from
   * the version with the footer {@code old}. Reuses the old Bloom filter while its size fits.
   */
  public static Map<String, String> next(
      Map<String, String> others,
      Column keys,
      HoodieConfig config,
      @Nullable Map<String, String> old,
      int oldRows) {
    Map<String, String> footer = new HashMap<>(others);
    footer
        .keySet()
        .removeAll(
            Set.of(
                HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY,
                OLD_HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY,
                HOODIE_BLOOM_FILTER_TYPE_CODE,
                HOODIE_MIN_RECORD_KEY_FOOTER,
                HOODIE_MAX_RECORD_KEY_FOOTER));
    if (!HoodieFileWriterFactory.enableBloomFilter(true, config)) {
      return footer;
    }
    putRange(keys, footer);
    boolean dynamic =
        DYNAMIC.equalsIgnoreCase(config.getStringOrDefault(HoodieStorageConfig.BLOOM_FILTER_TYPE));
    if (dynamic) {
      footer.put(HOODIE_BLOOM_FILTER_TYPE_CODE, DYNAMIC);
    }
    footer.put(
        HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY,
        dynamic && !needsFixedSize(config)
            ? sizedBloomFilter(keys, config, old, oldRows)
            : stockBloomFilter(keys, config));
    return footer;
  }

  /** Hudi's binary-copy clustering merges Bloom filters, which must then have the same size. */
  private static boolean needsFixedSize(HoodieConfig config) {
    ConfigProperty<String> entries = HoodieStorageConfig.BLOOM_FILTER_NUM_ENTRIES_VALUE;
    return !config.getStringOrDefault(entries).equals(entries.defaultValue())
        || config
            .getStringOrDefault(HoodieClusteringConfig.EXECUTION_STRATEGY_CLASS_NAME, "")
            .contains("CopyClustering");
  }

  private static String stockBloomFilter(Column keys, HoodieConfig config) {
    BloomFilter filter = HoodieFileWriterFactory.createBloomFilter(config);
    for (int row = 0; row < keys.rows(); row++) {
      filter.add(keys.values().asString(keys.valueOf(row)));
    }
    return filter.serializeToString();
  }

  private static String sizedBloomFilter(
      Column keys, HoodieConfig config, @Nullable Map<String, String> old, int oldRows) {
    String stored =
        old != null && DYNAMIC.equals(old.get(HOODIE_BLOOM_FILTER_TYPE_CODE))
            ? old.get(HOODIE_AVRO_BLOOM_FILTER_METADATA_KEY)
            : null;
    KeyFilter filter = stored == null ? null : KeyFilter.parse(stored);
    long rows = keys.rows();
    if (filter != null
        && filter.keys() + rows - oldRows <= filter.capacity()
        && filter.capacity() <= 3 * rows + SPARE_KEYS) {
      filter.add(keys, oldRows);
      return filter.serialize();
    }
    // Leave room: a file that has grown will grow again, and a rebuild hashes all its keys.
    long capacity = (old != null && oldRows < rows ? 2 * rows : rows) + SPARE_KEYS;
    filter =
        KeyFilter.sized(
            (int) Math.min(Integer.MAX_VALUE, capacity),
            config.getDoubleOrDefault(HoodieStorageConfig.BLOOM_FILTER_FPP_VALUE),
            maxKeys(config));
    filter.add(keys, 0);
    return filter.serialize();
  }

  /** Hudi's own filter stops growing at the first whole vector that reaches its limit. */
  private static int maxKeys(HoodieConfig config) {
    int vector = config.getIntOrDefault(HoodieStorageConfig.BLOOM_FILTER_NUM_ENTRIES_VALUE);
    int limit = config.getIntOrDefault(HoodieStorageConfig.BLOOM_FILTER_DYNAMIC_MAX_ENTRIES);
    return (Math.max(0, limit - 1) / vector + 1) * vector;
  }

  private static void putRange(Column keys, Map<String, String> footer) {
    if (keys.rows() == 0) {
      return;
    }
    int least = keys.valueOf(0);
    int greatest = least;
    for (int row = 1; row < keys.rows(); row++) {
      int key = keys.valueOf(row);
      if (compare(keys.values(), key, greatest) > 0) {
        greatest = key;
      } else if (compare(keys.values(), key, least) < 0) {
        least = key;
      }
    }
    footer.put(HOODIE_MIN_RECORD_KEY_FOOTER, keys.values().asString(least));
    footer.put(HOODIE_MAX_RECORD_KEY_FOOTER, keys.values().asString(greatest));
  }

  /** Compares keys as Java strings, like Hudi. That matches byte order only for ASCII. */
  private static int compare(Values values, int a, int b) {
    byte[] bytes = values.bytes();
    int left = values.start(a);
    int right = values.start(b);
    for (; left < values.end(a) && right < values.end(b); left++, right++) {
      if (bytes[left] != bytes[right]) {
        return bytes[left] >= 0 && bytes[right] >= 0
            ? bytes[left] - bytes[right]
            : values.asString(a).compareTo(values.asString(b));
      }
    }
    return (values.end(a) - left) - (values.end(b) - right);
  }
}
