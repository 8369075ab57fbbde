/** A writer of files that stay open across checkpoints and crashes, and are published whole. */
@NullMarked
package io.giveway.spark.files;

import org.jspecify.annotations.NullMarked;
