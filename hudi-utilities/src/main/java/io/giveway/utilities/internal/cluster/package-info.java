/** The offline clustering job. Not API. */
@NullMarked
package io.giveway.utilities.internal.cluster;

import org.jspecify.annotations.NullMarked;
