/** Hudi's SQL commands and procedures. Not API. */
@NullMarked
package io.giveway.spark.internal.sql;

import org.jspecify.annotations.NullMarked;
