/** Sorting files by column. */
@NullMarked
package io.giveway.parquet.internal.sort;

import org.jspecify.annotations.NullMarked;
