/** The catch-up strategy: sorts files without a plan, then applies the writes made meanwhile. */
@NullMarked
package io.giveway.clustering.internal.strategy.catchup;

import org.jspecify.annotations.NullMarked;
