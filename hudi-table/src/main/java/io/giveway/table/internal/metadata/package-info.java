/** Reading and writing Hudi's metadata table without a write client. */
@NullMarked
package io.giveway.table.internal.metadata;

import org.jspecify.annotations.NullMarked;
