/** The main classes. Their flags, output and exit codes are public API. */
@NullMarked
package io.giveway.utilities;

import org.jspecify.annotations.NullMarked;
