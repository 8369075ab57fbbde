/** How the rows of a table differ between two moments, found from its files alone. */
@NullMarked
package io.giveway.table.internal.changes;

import org.jspecify.annotations.NullMarked;
