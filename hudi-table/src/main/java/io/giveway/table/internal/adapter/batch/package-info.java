/**
 * Hudi's datasource writer taken apart: start a batch, write it, commit it and sync the metastore.
 */
@NullMarked
package io.giveway.table.internal.adapter.batch;

import org.jspecify.annotations.NullMarked;
