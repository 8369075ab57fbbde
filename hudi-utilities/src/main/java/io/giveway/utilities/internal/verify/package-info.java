/** Compares a table with its source. */
@NullMarked
package io.giveway.utilities.internal.verify;

import org.jspecify.annotations.NullMarked;
