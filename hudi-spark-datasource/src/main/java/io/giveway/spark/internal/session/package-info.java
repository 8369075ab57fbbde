/** What every kind of write needs from its Spark session. Not API. */
@NullMarked
package io.giveway.spark.internal.session;

import org.jspecify.annotations.NullMarked;
