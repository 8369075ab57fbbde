/** The part of the adapter that is compiled against Hudi 1.2.1. */
@NullMarked
package io.giveway.table.internal.adapter.hudi121;

import org.jspecify.annotations.NullMarked;
