/** The options of streams, partition commit and rolling files. */
@NullMarked
package io.giveway.spark.internal.config;

import org.jspecify.annotations.NullMarked;
