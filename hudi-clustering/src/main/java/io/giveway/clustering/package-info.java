/** The strategies that users switch on or extend. This package is public API. */
@NullMarked
package io.giveway.clustering;

import org.jspecify.annotations.NullMarked;
