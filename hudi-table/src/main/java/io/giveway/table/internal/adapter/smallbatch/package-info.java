/** Small writes without a shuffle. Hudi's own code does the work; only its scheduling differs. */
@NullMarked
package io.giveway.table.internal.adapter.smallbatch;

import org.jspecify.annotations.NullMarked;
