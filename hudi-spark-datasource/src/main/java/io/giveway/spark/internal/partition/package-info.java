/** Partition commit: decides when a partition is complete, and runs the policies for it. */
@NullMarked
package io.giveway.spark.internal.partition;

import org.jspecify.annotations.NullMarked;
