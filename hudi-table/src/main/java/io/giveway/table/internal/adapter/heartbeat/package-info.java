/** Heartbeat clients for writes and for Hudi's cleaner. */
@NullMarked
package io.giveway.table.internal.adapter.heartbeat;

import org.jspecify.annotations.NullMarked;
