/** Records of any format, and their way into typed rows. Internal. */
@NullMarked
package io.giveway.utilities.internal.rows;

import org.jspecify.annotations.NullMarked;
