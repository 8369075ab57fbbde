/** How the rows of a table differ between two moments, found from its files alone. */
@NullMarked
package io.giveway.clustering.internal.changes;

import org.jspecify.annotations.NullMarked;
