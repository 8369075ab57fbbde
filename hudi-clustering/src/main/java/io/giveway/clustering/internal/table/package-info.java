/** A table with its clustering state, and the Hudi configuration for its table services. */
@NullMarked
package io.giveway.clustering.internal.table;

import org.jspecify.annotations.NullMarked;
