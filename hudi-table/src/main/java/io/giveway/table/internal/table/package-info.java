/** A table with its options, lock, timeline and schema. */
@NullMarked
package io.giveway.table.internal.table;

import org.jspecify.annotations.NullMarked;
