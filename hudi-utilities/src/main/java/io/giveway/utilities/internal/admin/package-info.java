/** The administration commands: enable, disable and status. */
@NullMarked
package io.giveway.utilities.internal.admin;

import org.jspecify.annotations.NullMarked;
