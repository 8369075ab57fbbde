/** Writes files that stay open across checkpoints and crashes, and publishes them atomically. */
@NullMarked
package io.giveway.spark.files;

import org.jspecify.annotations.NullMarked;
