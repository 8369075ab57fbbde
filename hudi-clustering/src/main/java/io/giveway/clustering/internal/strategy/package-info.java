/** The interface of strategies, and the running of a round through it. */
@NullMarked
package io.giveway.clustering.internal.strategy;

import org.jspecify.annotations.NullMarked;
