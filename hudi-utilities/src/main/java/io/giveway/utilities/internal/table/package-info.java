/** Lookups in the table that a job writes. */
@NullMarked
package io.giveway.utilities.internal.table;

import org.jspecify.annotations.NullMarked;
