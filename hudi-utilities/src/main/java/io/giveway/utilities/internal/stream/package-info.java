/** The streamer. Internal. */
@NullMarked
package io.giveway.utilities.internal.stream;

import org.jspecify.annotations.NullMarked;
