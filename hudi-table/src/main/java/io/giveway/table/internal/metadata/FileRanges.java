package io.giveway.table.internal.metadata;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;

/** The column ranges of the live files of one partition, as the metadata table has them. */
@SuppressWarnings("rawtypes") // Hudi's signatures.
final class FileRanges {
  private final Map<String, List<HoodieColumnRangeMetadata<Comparable>>> byFile = new HashMap<>();
  private Map<String, HoodieSchema> columns = Map.of();

  /**
   * Returns the ranges of the files that are live after a commit, and forgets all other files.
   *
   * @param kept the live files that existed before the commit
   * @param stored reads the partition's ranges from the metadata table
   */
  synchronized List<HoodieColumnRangeMetadata<Comparable>> after(
      Map<String, HoodieSchema> indexed,
      Set<String> kept,
      Map<String, List<HoodieColumnRangeMetadata<Comparable>>> written,
      Supplier<Map<String, List<HoodieColumnRangeMetadata<Comparable>>>> stored) {
    if (!indexed.equals(columns)) {
      byFile.clear();
      columns = indexed;
    }
    byFile.keySet().retainAll(kept);
    if (!byFile.keySet().containsAll(kept)) { // guard: unknown-ranges
      Map<String, List<HoodieColumnRangeMetadata<Comparable>>> read = stored.get();
      kept.forEach(file -> byFile.put(file, read.getOrDefault(file, List.of())));
    }
    byFile.putAll(written);
    return byFile.values().stream().flatMap(List::stream).toList();
  }

  synchronized int size() {
    return byFile.values().stream().mapToInt(List::size).sum();
  }
}
