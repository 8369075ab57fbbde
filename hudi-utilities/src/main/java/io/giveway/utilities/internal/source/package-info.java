/** The streamer's sources. Internal. */
@NullMarked
package io.giveway.utilities.internal.source;

import org.jspecify.annotations.NullMarked;
