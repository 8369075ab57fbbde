/** Makes Hudi's merges into Parquet base files encode only the rows that change. */
@NullMarked
package io.giveway.table.internal.adapter.merge;

import org.jspecify.annotations.NullMarked;
