/**
 * Parquet files as columns of encoded values: reading, writing and splicing them without assembling
 * records.
 */
@NullMarked
package io.giveway.parquet.internal.columns;

import org.jspecify.annotations.NullMarked;
