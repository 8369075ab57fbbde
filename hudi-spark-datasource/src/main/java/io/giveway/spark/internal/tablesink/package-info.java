/** The streaming sink behind {@code format("hudi")}. */
@NullMarked
package io.giveway.spark.internal.tablesink;

import org.jspecify.annotations.NullMarked;
