/** A table as the protocol sees it: timeline, markers, owners, history and rollbacks. Not API. */
@NullMarked
package io.giveway.clustering.internal.table;

import org.jspecify.annotations.NullMarked;
