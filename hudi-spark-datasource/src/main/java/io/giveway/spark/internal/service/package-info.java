/** A stream's background services (clustering, compaction and housekeeping), and its metrics. */
@NullMarked
package io.giveway.spark.internal.service;

import org.jspecify.annotations.NullMarked;
