/** The default strategy: plans give way to writes, and no write waits. */
@NullMarked
package io.giveway.clustering.internal.strategy.giveway;

import org.jspecify.annotations.NullMarked;
