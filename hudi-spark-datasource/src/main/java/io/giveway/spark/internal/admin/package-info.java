/** Reports a table's status, enables it and disables it, for the command line and SQL. Not API. */
@NullMarked
package io.giveway.spark.internal.admin;

import org.jspecify.annotations.NullMarked;
