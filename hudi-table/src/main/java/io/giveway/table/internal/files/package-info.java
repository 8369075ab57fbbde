/** Base files as the Parquet engine sees them, and their record keys. */
@NullMarked
package io.giveway.table.internal.files;

import org.jspecify.annotations.NullMarked;
