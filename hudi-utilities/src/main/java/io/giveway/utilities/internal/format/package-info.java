/** Parses CSV, JSON and Avro into records. */
@NullMarked
package io.giveway.utilities.internal.format;

import org.jspecify.annotations.NullMarked;
