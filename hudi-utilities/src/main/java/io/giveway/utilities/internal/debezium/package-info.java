/** Decodes and orders Debezium's change events, and keeps a mirror equal to its database. */
@NullMarked
package io.giveway.utilities.internal.debezium;

import org.jspecify.annotations.NullMarked;
