/** Partition commit: when a partition is complete, and who is told. */
@NullMarked
package io.giveway.spark.internal.partition;

import org.jspecify.annotations.NullMarked;
