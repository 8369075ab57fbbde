/** Reads, writes and splices Parquet files as encoded columns, without assembling records. */
@NullMarked
package io.giveway.parquet.internal.columns;

import org.jspecify.annotations.NullMarked;
