/** Questions to Hudi's timeline, each on one listing of it. */
@NullMarked
package io.giveway.table.internal.timeline;

import org.jspecify.annotations.NullMarked;
