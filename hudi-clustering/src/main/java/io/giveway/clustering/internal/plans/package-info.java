/** Runs a plan from its claim to its commit or rollback, and reports failures and setbacks. */
@NullMarked
package io.giveway.clustering.internal.plans;

import org.jspecify.annotations.NullMarked;
