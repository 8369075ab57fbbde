/** Options: what users set, what Giveway derives, and what it refuses. Not API. */
@NullMarked
package io.giveway.clustering.internal.config;

import org.jspecify.annotations.NullMarked;
