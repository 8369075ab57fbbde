/** Rewrites the files of a plan into sorted files. Nothing here commits. */
@NullMarked
package io.giveway.clustering.internal.rewrite;

import org.jspecify.annotations.NullMarked;
