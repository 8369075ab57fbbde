/** The default table lock. Not API. */
@NullMarked
package io.giveway.clustering.internal.lock;

import org.jspecify.annotations.NullMarked;
