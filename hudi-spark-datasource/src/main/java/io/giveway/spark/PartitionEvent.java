package io.giveway.spark;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Reports that a partition is complete. Giveway implements this; users only read it. */
public interface PartitionEvent {
  /** Returns an ID that is the same in every delivery of this event, even after a restart. */
  String id();

  /** Returns the path of the table, or of the file sink's folder. */
  String table();

  /** Returns the partition's path, relative to the table. */
  String partition();

  /** Returns the value of each partition column, in the order of the columns. */
  Map<String, String> values();

  /** Returns whether the rows arrived after the partition was, or would have been, complete. */
  boolean late();

  /** Returns the watermark at the time the partition became complete, if there was one. */
  Optional<Instant> watermark();
}
