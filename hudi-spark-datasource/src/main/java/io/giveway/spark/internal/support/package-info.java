/** Checks and conversions of a write's keys and column types, and small shared helpers. */
@NullMarked
package io.giveway.spark.internal.support;

import org.jspecify.annotations.NullMarked;
