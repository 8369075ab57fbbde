/** A write's side of the protocol: markers, the check before the commit, and reruns. Not API. */
@NullMarked
package io.giveway.clustering.internal.write;

import org.jspecify.annotations.NullMarked;
