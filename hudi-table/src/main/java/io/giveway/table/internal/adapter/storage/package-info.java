/** Hudi's storage, with fenced commits and cached instants. */
@NullMarked
package io.giveway.table.internal.adapter.storage;

import org.jspecify.annotations.NullMarked;
