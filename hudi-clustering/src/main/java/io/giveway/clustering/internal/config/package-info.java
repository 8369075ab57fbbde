/** Options: their definitions and checks, a table's setup, and what enabling a table stores. */
@NullMarked
package io.giveway.clustering.internal.config;

import org.jspecify.annotations.NullMarked;
