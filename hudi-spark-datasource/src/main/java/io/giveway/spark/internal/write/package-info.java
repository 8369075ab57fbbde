/** Writes and commits one batch of a stream, and keeps the writer's state in its commits. */
@NullMarked
package io.giveway.spark.internal.write;

import org.jspecify.annotations.NullMarked;
