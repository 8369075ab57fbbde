/** Failures that Hudi, and its callers, handle as Hudi's own. */
@NullMarked
package io.giveway.table.internal.adapter.exceptions;

import org.jspecify.annotations.NullMarked;
