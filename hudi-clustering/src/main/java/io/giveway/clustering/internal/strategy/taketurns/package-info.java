/** Plans that give way, with turns for starved files. */
@NullMarked
package io.giveway.clustering.internal.strategy.taketurns;

import org.jspecify.annotations.NullMarked;
