/** Index lookups for merge-on-read tables that also take log files into account. */
@NullMarked
package io.giveway.table.internal.adapter.index;

import org.jspecify.annotations.NullMarked;
