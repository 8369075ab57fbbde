/** What clustering stores in a table, such as reject markers, plan owners and prepared groups. */
@NullMarked
package io.giveway.clustering.internal.state;

import org.jspecify.annotations.NullMarked;
