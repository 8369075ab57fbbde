/** Reading: data skipping, corrections to Hudi's scans, and {@code giveway-changes}. */
@NullMarked
package io.giveway.spark.internal.read;

import org.jspecify.annotations.NullMarked;
