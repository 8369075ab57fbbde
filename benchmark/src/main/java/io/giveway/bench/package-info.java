/**
 * The benchmarks. They are built into giveway-bench.jar, and are no part of the bundle or the API.
 */
@NullMarked
package io.giveway.bench;

import org.jspecify.annotations.NullMarked;
