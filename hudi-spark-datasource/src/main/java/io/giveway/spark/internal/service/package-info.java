/** What runs beside a stream: clustering, compaction, and the counts of both. */
@NullMarked
package io.giveway.spark.internal.service;

import org.jspecify.annotations.NullMarked;
