/** Takes a plan through its rewrite to a commit or a rollback. */
@NullMarked
package io.giveway.clustering.internal.plans;

import org.jspecify.annotations.NullMarked;
