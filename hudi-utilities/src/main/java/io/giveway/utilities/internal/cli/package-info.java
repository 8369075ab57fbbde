/** What all commands share. Not API. */
@NullMarked
package io.giveway.utilities.internal.cli;

import org.jspecify.annotations.NullMarked;
