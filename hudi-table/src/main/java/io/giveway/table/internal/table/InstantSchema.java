package io.giveway.table.internal.table;

import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.internal.schema.utils.SerDeHelper;

/**
 * The table's schema at a plan's instant. Under schema on read, readers find a file's columns by
 * the schema at the instant in the file's name. So a plan writes its files with that schema, even
 * if a column has been renamed since.
 *
 * @param avro without the meta fields
 * @param internal with the ids of the columns, if the table has a history of schemas
 */
public record InstantSchema(String avro, Optional<String> internal) {
  private static final String END_OF_TIME = "99991231235959999";

  public static InstantSchema newest(Timeline now) {
    return at(now, END_OF_TIME);
  }

  public static InstantSchema at(Timeline now, String plan) {
    HoodieSchema avro = lastWritten(now, plan);
    return new InstantSchema(
        avro.toString(), StoredSettings.internalSchemaAt(now.metaClient(), plan, avro));
  }

  /** Returns whether a reader would misread files that were written with the other schema. */
  public boolean misreads(InstantSchema written) {
    return internal.isPresent()
        && (written.internal.isPresent()
            ? !internal.equals(written.internal)
            : !avro.equals(written.avro));
  }

  /** Returns whether no write after the plan has changed the schema. */
  public boolean isNewest(Timeline now) {
    return equals(newest(now));
  }

  /**
   * Returns whether a write that overlapped the last one has a column that this schema lacks. Hudi
   * goes by the write that began last, so a plan's files would lose that column's values.
   */
  public boolean lacksWrittenColumn(Timeline now) {
    return lacksWrittenColumn(now, END_OF_TIME);
  }

  /** Like {@link #lacksWrittenColumn(Timeline)}, for the writes before a plan. */
  public boolean lacksWrittenColumn(Timeline now, String plan) {
    List<HoodieInstant> writes =
        withSchema(now, plan).stream()
            .filter(commit -> !Timeline.isTableService(now.metadata(commit)))
            .toList();
    Set<String> columns = columns(avro);
    return writes.stream()
        .filter(write -> write.getCompletionTime().compareTo(writes.get(0).requestedTime()) > 0)
        .anyMatch(write -> !columns.containsAll(columns(schemaOf(now, write))));
  }

  /** Returns the configuration with which an execution strategy reads and writes a plan's files. */
  public HoodieWriteConfig configure(HoodieWriteConfig base) {
    HoodieWriteConfig config = TimelineServer.rebuild(Settings.of(base.getProps()).asMap());
    config.setSchema(avro);
    internal.ifPresent(
        json -> {
          config.setSchemaEvolutionEnable(true);
          config.setInternalSchemaString(json);
        });
    return config;
  }

  /** Records this schema in a commit. Queries and compactions use the previous commit's schema. */
  public void addTo(HoodieCommitMetadata commit) {
    commit.addMetadata(HoodieCommitMetadata.SCHEMA_KEY, avro);
    internal.ifPresent(json -> commit.addMetadata(SerDeHelper.LATEST_SCHEMA, json));
  }

  /** Prefers a write's schema, since a compaction records the schema that its job started with. */
  private static HoodieSchema lastWritten(Timeline now, String plan) {
    TableSchemaResolver schemas = new TableSchemaResolver(now.metaClient());
    List<HoodieInstant> older = withSchema(now, plan);
    Optional<HoodieInstant> last =
        older.stream()
            .filter(commit -> !Timeline.isTableService(now.metadata(commit)))
            .findFirst()
            .or(() -> older.stream().findFirst());
    try {
      return last.isPresent()
          ? schemas.getTableSchema(last.get(), false)
          : schemas.getTableSchema(false);
    } catch (Exception e) {
      throw new HoodieException("Cannot read the schema at instant " + plan, e);
    }
  }

  /** Returns the commits before the plan that record a schema, newest first. */
  private static List<HoodieInstant> withSchema(Timeline now, String plan) {
    return now.completed().stream()
        .filter(
            commit ->
                commit.requestedTime().compareTo(plan) <= 0 && !schemaOf(now, commit).isEmpty())
        .sorted(Comparator.comparing(HoodieInstant::requestedTime).reversed())
        .toList();
  }

  private static String schemaOf(Timeline now, HoodieInstant commit) {
    return Objects.requireNonNullElse(
        now.metadata(commit).getMetadata(HoodieCommitMetadata.SCHEMA_KEY), "");
  }

  private static Set<String> columns(String schema) {
    return HoodieSchemaUtils.removeMetadataFields(HoodieSchema.parse(schema)).getFields().stream()
        .map(HoodieSchemaField::name)
        .collect(Collectors.toSet());
  }
}
