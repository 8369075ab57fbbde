/** Conflicts of writes with plans, the gate, plan heartbeats, rollbacks and the reaper. */
@NullMarked
package io.giveway.clustering.internal.protocol;

import org.jspecify.annotations.NullMarked;
