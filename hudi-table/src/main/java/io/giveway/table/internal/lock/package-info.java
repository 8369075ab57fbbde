/** The default table lock. */
@NullMarked
package io.giveway.table.internal.lock;

import org.jspecify.annotations.NullMarked;
