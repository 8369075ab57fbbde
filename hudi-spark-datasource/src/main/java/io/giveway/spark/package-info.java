/** The Spark extension. This package is public API. */
@NullMarked
package io.giveway.spark;

import org.jspecify.annotations.NullMarked;
