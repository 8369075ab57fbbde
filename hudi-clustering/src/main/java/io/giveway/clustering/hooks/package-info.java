/**
 * The classes that Hudi loads by name. They are not API, but must never be moved or renamed,
 * because enabled tables store their names.
 */
@NullMarked
package io.giveway.clustering.hooks;

import org.jspecify.annotations.NullMarked;
