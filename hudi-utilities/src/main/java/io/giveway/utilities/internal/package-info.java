/** Not API: everything in this package and below it may change in any release. */
@NullMarked
package io.giveway.utilities.internal;

import org.jspecify.annotations.NullMarked;
