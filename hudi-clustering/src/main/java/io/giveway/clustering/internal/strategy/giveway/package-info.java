/** The default strategy: plans that give way to writes. */
@NullMarked
package io.giveway.clustering.internal.strategy.giveway;

import org.jspecify.annotations.NullMarked;
