package io.giveway.bench;

import java.util.List;

/**
 * One call to storage.
 *
 * @param millis when it was made
 * @param kind such as open, create or list
 */
record StorageCall(long millis, String kind, String path, String thread) {
  static final List<String> AREAS = List.of("data", "metadata table", "timeline", "other");

  /** Iceberg's metadata files and Delta's log count as their timelines. */
  String area() {
    if (path.matches(".*/\\.hoodie/metadata(/.*)?")) {
      return "metadata table";
    }
    if (path.matches(".*/(\\.hoodie/timeline|_delta_log|orders/metadata)(/.*)?")) {
      return "timeline";
    }
    return path.matches(".*/\\.hoodie(/.*)?") ? "other" : "data";
  }
}
