/** Hudi's datasource writer in separate steps: start, write, commit and sync the metastore. */
@NullMarked
package io.giveway.table.internal.adapter.batch;

import org.jspecify.annotations.NullMarked;
