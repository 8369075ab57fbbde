/** The strategy of taking turns: plans that give way, plus turns for starved files. */
@NullMarked
package io.giveway.clustering.internal.strategy.taketurns;

import org.jspecify.annotations.NullMarked;
