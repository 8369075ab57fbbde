/** Sorting files with no plan on the timeline, and catching the result up with the writes. */
@NullMarked
package io.giveway.clustering.internal.strategy.catchup;

import org.jspecify.annotations.NullMarked;
