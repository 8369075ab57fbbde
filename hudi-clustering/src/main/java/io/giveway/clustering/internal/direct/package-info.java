/** Small work without Spark jobs. Hudi's own code does the work; only its scheduling differs. */
@NullMarked
package io.giveway.clustering.internal.direct;

import org.jspecify.annotations.NullMarked;
