/** A long-lived writer of a table, with the table services that run concurrently with it. */
@NullMarked
package io.giveway.spark.internal.ingest;

import org.jspecify.annotations.NullMarked;
