/** A plan's life: planner, owner, gate and reaper. Not API. */
@NullMarked
package io.giveway.clustering.internal.plan;

import org.jspecify.annotations.NullMarked;
