/** Decides which files to cluster and when, schedules the plans, and measures partitions. */
@NullMarked
package io.giveway.clustering.internal.planning;

import org.jspecify.annotations.NullMarked;
