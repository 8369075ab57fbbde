package io.giveway.spark;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The news that a partition is complete. Giveway implements this; users only read it. */
public interface PartitionEvent {
  /** The same in every delivery of this event, also after a restart. */
  String id();

  /** The path of the table, or of the file sink's folder. */
  String table();

  /** The partition's path, relative to the table. */
  String partition();

  /** The partition's value for each partition column, in their order. */
  Map<String, String> values();

  /** Whether these are rows that came after the partition was, or would have been, complete. */
  boolean late();

  /** The watermark when the partition was found complete, if there was one. */
  Optional<Instant> watermark();
}
