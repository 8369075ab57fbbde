/** Subclasses of HoodieException, so that Hudi and its callers handle them like Hudi's errors. */
@NullMarked
package io.giveway.table.internal.adapter.exceptions;

import org.jspecify.annotations.NullMarked;
