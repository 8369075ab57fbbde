/** Where the keys of a merge-on-read table live, by its log files too. */
@NullMarked
package io.giveway.table.internal.adapter.index;

import org.jspecify.annotations.NullMarked;
