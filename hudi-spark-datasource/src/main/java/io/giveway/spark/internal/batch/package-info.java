/** DataFrame writes. Not API. */
@NullMarked
package io.giveway.spark.internal.batch;

import org.jspecify.annotations.NullMarked;
