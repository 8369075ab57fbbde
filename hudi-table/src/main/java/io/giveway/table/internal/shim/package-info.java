/** Code that reaches into Spark's or Hadoop's internals. */
@NullMarked
package io.giveway.table.internal.shim;

import org.jspecify.annotations.NullMarked;
