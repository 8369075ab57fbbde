/** JSON and CSV files, as people save them. Internal. */
@NullMarked
package io.giveway.utilities.internal.text;

import org.jspecify.annotations.NullMarked;
