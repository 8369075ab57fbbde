/** Hudi's writing and merging of Parquet base files, at the cost of the rows that change. */
@NullMarked
package io.giveway.table.internal.adapter.merge;

import org.jspecify.annotations.NullMarked;
