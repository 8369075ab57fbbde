/**
 * Debezium's change events: their values, their order, and what keeps a mirror equal to its
 * database.
 */
@NullMarked
package io.giveway.utilities.internal.debezium;

import org.jspecify.annotations.NullMarked;
