/** What a process keeps in memory: the runtime of each table, one cache and one memory budget. */
@NullMarked
package io.giveway.table.internal.runtime;

import org.jspecify.annotations.NullMarked;
