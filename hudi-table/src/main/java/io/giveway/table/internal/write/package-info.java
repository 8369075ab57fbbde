/** Writing one base file, and the checks that keep a write from damaging the table. */
@NullMarked
package io.giveway.table.internal.write;

import org.jspecify.annotations.NullMarked;
