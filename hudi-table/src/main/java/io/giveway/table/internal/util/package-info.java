/** Small helpers that know nothing of tables. */
@NullMarked
package io.giveway.table.internal.util;

import org.jspecify.annotations.NullMarked;
