/** The private parts of Hudi's readers for Spark. */
@NullMarked
package io.giveway.table.internal.adapter.scan;

import org.jspecify.annotations.NullMarked;
