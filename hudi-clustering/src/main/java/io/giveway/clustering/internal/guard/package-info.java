/** A write's side of the protocol: the write check, reruns, table wipes and housekeeping. */
@NullMarked
package io.giveway.clustering.internal.guard;

import org.jspecify.annotations.NullMarked;
