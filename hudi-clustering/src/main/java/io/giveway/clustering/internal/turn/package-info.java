/** Turns: the pauses that writers grant to clustering. */
@NullMarked
package io.giveway.clustering.internal.turn;

import org.jspecify.annotations.NullMarked;
