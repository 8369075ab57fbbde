/** Files of lines that stay open across batches. Internal. */
@NullMarked
package io.giveway.spark.internal.rolling;

import org.jspecify.annotations.NullMarked;
