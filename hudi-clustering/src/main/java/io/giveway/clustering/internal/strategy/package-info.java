/** The internal interface of all strategies, and the code that runs a round with one. */
@NullMarked
package io.giveway.clustering.internal.strategy;

import org.jspecify.annotations.NullMarked;
