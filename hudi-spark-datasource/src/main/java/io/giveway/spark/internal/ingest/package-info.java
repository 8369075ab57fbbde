/** A stream into a table, with all that runs beside it: what the sink and the streamer share. */
@NullMarked
package io.giveway.spark.internal.ingest;

import org.jspecify.annotations.NullMarked;
