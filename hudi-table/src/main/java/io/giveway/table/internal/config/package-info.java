/** Typed options, a table's properties, and the options of this module. */
@NullMarked
package io.giveway.table.internal.config;

import org.jspecify.annotations.NullMarked;
