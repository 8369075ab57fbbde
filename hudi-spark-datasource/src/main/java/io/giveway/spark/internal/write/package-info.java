/** One commit of a stream or of the streamer, through Hudi's datasource writer. */
@NullMarked
package io.giveway.spark.internal.write;

import org.jspecify.annotations.NullMarked;
