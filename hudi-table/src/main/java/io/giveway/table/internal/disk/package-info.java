/** Local disk access without child processes, and a check for a clock that all writers share. */
@NullMarked
package io.giveway.table.internal.disk;

import org.jspecify.annotations.NullMarked;
