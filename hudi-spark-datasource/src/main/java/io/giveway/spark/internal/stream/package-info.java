/** The streaming sink and its background services. Not API. */
@NullMarked
package io.giveway.spark.internal.stream;

import org.jspecify.annotations.NullMarked;
