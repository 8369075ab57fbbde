/** The part of the adapter that is compiled against Hudi 1.2.0. */
@NullMarked
package io.giveway.table.internal.adapter.hudi120;

import org.jspecify.annotations.NullMarked;
