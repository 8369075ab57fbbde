/**
 * The adapter: this package and those below it hold every subclass of Hudi's classes, all
 * reflection into Hudi, and its byte layouts.
 */
@NullMarked
package io.giveway.table.internal.adapter;

import org.jspecify.annotations.NullMarked;
