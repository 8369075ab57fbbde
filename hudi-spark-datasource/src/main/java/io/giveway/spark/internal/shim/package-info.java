/** Access to Spark's internals, and the loading of users' classes. */
@NullMarked
package io.giveway.spark.internal.shim;

import org.jspecify.annotations.NullMarked;
