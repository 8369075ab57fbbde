/** The demo. Not API. */
@NullMarked
package io.giveway.utilities.internal.demo;

import org.jspecify.annotations.NullMarked;
