package io.giveway.utilities.internal.source.jdbc;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.source.Position;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Records the newest rows that were read, to detect rows that a late commit adds among them.
 *
 * @param exact the checkpoint's value, including the time zone that the checkpoint lacks
 * @param digest a digest of all the recorded rows
 * @param hashes the hash of each recorded row; empty if there are too many
 * @param above the exclusive lower bound of the recorded rows; empty text if there is no bound;
 *     null if they are exactly the rows with the checkpoint's value
 * @param columns a digest of the table's columns; null if unknown
 * @param unset a digest of the rows whose growing column is null; null if unknown
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record JdbcPosition(
    String checkpoint,
    String exact,
    String digest,
    List<Long> hashes,
    @JsonSetter(nulls = Nulls.SET) @Nullable String above,
    @JsonSetter(nulls = Nulls.SET) @Nullable String columns,
    @JsonSetter(nulls = Nulls.SET) @Nullable String unset) {
  /** Returns empty if stock Hudi or a flag has moved the checkpoint since it was stored. */
  static Optional<JdbcPosition> of(Position position) {
    return Optional.of(position.detail())
        .filter(detail -> !detail.isEmpty())
        .map(detail -> Json.checked(Json.parse(detail), JdbcPosition.class, "The JDBC position"))
        .filter(found -> position.checkpoint().equals(Optional.of(found.checkpoint())));
  }

  Position position() {
    return new Position(Optional.of(checkpoint), Json.versioned(this).toString());
  }
}
