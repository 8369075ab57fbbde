/** Hudi's heartbeats, for writes and for its cleaner. */
@NullMarked
package io.giveway.table.internal.adapter.heartbeat;

import org.jspecify.annotations.NullMarked;
