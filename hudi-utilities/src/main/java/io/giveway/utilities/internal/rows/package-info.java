/** Turns records into validated rows: schema inference, conversion and rejects. */
@NullMarked
package io.giveway.utilities.internal.rows;

import org.jspecify.annotations.NullMarked;
