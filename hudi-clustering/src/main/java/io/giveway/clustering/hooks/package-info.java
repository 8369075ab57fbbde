/**
 * The classes that Hudi loads by name. They are not API, but enabled tables store their names, so
 * they never move.
 */
@NullMarked
package io.giveway.clustering.hooks;

import org.jspecify.annotations.NullMarked;
