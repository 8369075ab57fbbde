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
 * The newest rows that have been read. A transaction that commits late may add others among them.
 *
 * @param exact the checkpoint's value. For a timestamp with a zone it has that zone, which the
 *     checkpoint lacks.
 * @param digest of all those rows
 * @param hashes of each, unless there are too many
 * @param above the value that they are all above; empty text if they are all rows of the table;
 *     null if they are those with the checkpoint's value
 * @param columns a digest of the table's columns; null if that is not known
 * @param unset a digest of the rows whose growing column is null; null if that is not known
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
  /** Empty if stock Hudi or a flag has moved the checkpoint since it was stored. */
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
