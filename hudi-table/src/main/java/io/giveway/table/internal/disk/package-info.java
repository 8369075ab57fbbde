/** The local disk without a process for each file, and whether all its writers share a clock. */
@NullMarked
package io.giveway.table.internal.disk;

import org.jspecify.annotations.NullMarked;
