/** Queries on one listing of Hudi's timeline. */
@NullMarked
package io.giveway.table.internal.timeline;

import org.jspecify.annotations.NullMarked;
