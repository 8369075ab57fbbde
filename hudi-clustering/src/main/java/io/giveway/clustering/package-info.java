/**
 * Public API: the clustering strategies that users choose from or extend, and the types that their
 * methods use. Start with {@link io.giveway.clustering.SparkRejectClusteringStrategy}.
 */
@NullMarked
package io.giveway.clustering;

import org.jspecify.annotations.NullMarked;
