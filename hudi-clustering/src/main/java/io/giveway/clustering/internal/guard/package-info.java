/** A write's side of the protocol: the check before its commit, and running it again. */
@NullMarked
package io.giveway.clustering.internal.guard;

import org.jspecify.annotations.NullMarked;
