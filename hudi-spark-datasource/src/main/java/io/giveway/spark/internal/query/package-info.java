/** What the table sink and the file sink share: a query's life cycle, options and checkpoint. */
@NullMarked
package io.giveway.spark.internal.query;

import org.jspecify.annotations.NullMarked;
