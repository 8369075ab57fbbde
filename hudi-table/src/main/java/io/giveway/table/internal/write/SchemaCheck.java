package io.giveway.table.internal.write;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.AvroLeaves;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** Refuses a commit whose schema would make Hudi misread rows that the table has. */
public record SchemaCheck(HudiTable table, Timeline now, String write) {
  /**
   * Returns whether a decimal may change its scale while its size in bytes stays the same. Hudi
   * does not convert such values. Giveway does, but only when it rewrites a base file, not in log
   * files.
   */
  public static boolean canRescale(Settings withTableProperties) {
    return withTableProperties.get(TableOptions.SPLICE)
        && !withTableProperties.is(
            HoodieTableConfig.TYPE.key(), HoodieTableType.MERGE_ON_READ.name())
        && !withTableProperties.is(HoodieTableConfig.CDC_ENABLED.key(), "true");
  }

  /** Checks the commit's schema. Call it under the lock. */
  public void run(HoodieCommitMetadata commit) {
    String text = Objects.toString(commit.getMetadata(HoodieCommitMetadata.SCHEMA_KEY), "");
    boolean alters = commit.getOperationType() == WriteOperationType.ALTER_SCHEMA;
    TableSchemaResolver schemas = new TableSchemaResolver(now.metaClient());
    boolean byIds =
        table.config().getSchemaEvolutionEnable()
            && (alters || StoredSettings.internalSchema(schemas).isPresent());
    if (!text.startsWith("{") || (!alters && !byIds && !text.contains("decimal"))) {
      return;
    }
    Map<String, Schema> after = AvroLeaves.of(HoodieSchema.parse(text).toAvroSchema());
    schemas
        .getTableSchemaIfPresent(false)
        .map(schema -> AvroLeaves.of(schema.toAvroSchema()))
        .orElse(Map.of())
        .forEach(
            (path, before) -> {
              String column = path.substring(1);
              Schema next = after.get(path);
              if (next != null) {
                checkScale(column, before, next);
                if (byIds && before.getType() != next.getType()) { // guard: type-by-instant
                  checkNewType(column);
                }
              } else if (alters) {
                checkCompactions(column);
              }
            });
  }

  /** With column ids, Hudi reads a file by the types that the table had at the file's instant. */
  private void checkNewType(String column) {
    Optional<String> blind = firstInstant(this::predatesColumnIds);
    if (blind.isPresent()) {
      throw new GivewayException(
          "Column %s cannot change its type concurrently with compaction %s, whose files would become unreadable. Nothing was committed. Let the compaction end, or run it with CALL run_compaction, and try again."
              .formatted(column, blind.get()));
    }
    if (!writes().findInstantsAfter(write).empty()) {
      throw StaleWriteException.ofOvertakenType(write, column);
    }
  }

  private void checkScale(String column, Schema before, Schema after) {
    if (!(before.getLogicalType() instanceof LogicalTypes.Decimal old
        && after.getLogicalType() instanceof LogicalTypes.Decimal next
        && old.getScale() != next.getScale()
        && before.getType() == Schema.Type.FIXED
        && after.getType() == Schema.Type.FIXED
        && before.getFixedSize() == after.getFixedSize())) {
      return;
    }
    if (next.getScale() < old.getScale()) {
      throw StaleWriteException.ofNarrowColumn(write, column);
    }
    Settings settings = table.settings().with(now.metaClient().getTableConfig().getProps());
    if (!canRescale(settings)) { // guard: decimal-scale
      throw new GivewayException(
          "Column %s cannot change from decimal(%d,%d) to decimal(%d,%d): both take %d bytes, and Hudi would read the stored values with the new scale. Nothing was committed. Choose a precision that takes more bytes, such as three digits more, or add a new column."
              .formatted(
                  column,
                  old.getPrecision(),
                  old.getScale(),
                  next.getPrecision(),
                  next.getScale(),
                  after.getFixedSize()));
    }
  }

  /** Throws if a compaction would miss a rename, which it sees only by earlier column ids. */
  private void checkCompactions(String column) {
    Optional<String> blind =
        firstInstant(
            instant ->
                instant.requestedTime().compareTo(write) > 0
                    ? isCompaction(instant)
                    : predatesColumnIds(instant));
    if (blind.isPresent()) { // guard: compaction-before-rename
      throw new GivewayException(
          "Column %s cannot be renamed or dropped concurrently with compaction %s, which would write it as null. Nothing was committed. Let the compaction end, or run it with CALL run_compaction, and repeat the statement."
              .formatted(column, blind.get()));
    }
  }

  private HoodieTimeline writes() {
    return now.metaClient().getActiveTimeline().getWriteTimeline();
  }

  private Optional<String> firstInstant(Predicate<HoodieInstant> test) {
    return writes()
        .getInstantsAsStream()
        .filter(test)
        .map(HoodieInstant::requestedTime)
        .findFirst();
  }

  private boolean isCompaction(HoodieInstant instant) {
    return instant.getAction().contains(HoodieTimeline.COMPACTION_ACTION)
        || (instant.isCompleted()
            && now.metadata(instant).getOperationType() == WriteOperationType.COMPACT);
  }

  /** Returns whether the instant is a pending compaction from before the table had column ids. */
  private boolean predatesColumnIds(HoodieInstant instant) {
    return !instant.isCompleted()
        && isCompaction(instant)
        && StoredSettings.internalSchemaBefore(now.metaClient(), instant.requestedTime()).isEmpty();
  }
}
