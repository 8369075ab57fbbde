package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.MillisColumns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.AvroLeaves;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaCompatibility;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A table's enum and millisecond timestamp columns. Hudi's datasource writer refuses them, since
 * Spark has neither type. So the writer is given strings and numbers, and the Avro types are put
 * back into the schema that it derives.
 */
final class AvroTypes {
  /** Turns the writer's check of the schema off. {@link #restore} makes that check instead. */
  private static final String MAY_DROP =
      HoodieWriteConfig.SCHEMA_ALLOW_AUTO_EVOLUTION_COLUMN_DROP.key();

  static final Map<String, String> OPTIONS =
      Map.of(
          MAY_DROP,
          "true",
          HoodieWriteConfig.AVRO_SCHEMA_VALIDATE_ENABLE.key(),
          "false",
          "hoodie.datasource.write.row.writer.enable",
          "false");

  private final Schema table;
  private final Map<String, Schema> byPath;

  private AvroTypes(Schema table) {
    this.table = table;
    byPath = AvroLeaves.of(table);
    byPath
        .values()
        .removeIf(
            leaf ->
                leaf.getType() != Schema.Type.ENUM
                    && !String.valueOf(leaf.getProp("logicalType")).endsWith("timestamp-millis"));
  }

  /** Returns empty if there are no such columns. A new table takes them from {@code declared}. */
  static Optional<AvroTypes> of(Optional<GuardedTable> table, Optional<String> declared) {
    return table
        .map(found -> found.config().getSchema())
        .filter(text -> !text.isEmpty())
        .map(text -> new Schema.Parser().parse(text))
        .filter(schema -> schema.getType() == Schema.Type.RECORD && !schema.getFields().isEmpty())
        .or(() -> declared.map(text -> new Schema.Parser().parse(text)))
        .map(AvroTypes::new)
        .filter(types -> !types.byPath.isEmpty());
  }

  Dataset<Row> plain(Dataset<Row> rows) {
    return new MillisColumns(byPath.keySet()).asNumbers(rows);
  }

  /** Puts the table's types back into a configuration that Hudi made for plain rows. */
  void restore(HoodieWriteConfig config, Settings user) {
    if (config.getSchema() == null) {
      return; // A delete has only keys.
    }
    config.setSchema(
        AvroLeaves.mapLeaves(new Schema.Parser().parse(config.getSchema()), this::restore)
            .toString());
    if (!user.is(MAY_DROP, "true")) {
      config.setValue(MAY_DROP, "false");
      HoodieSchemaCompatibility.checkValidEvolution(
          HoodieSchema.parse(config.getSchema()), HoodieSchema.fromAvroSchema(table));
    }
  }

  private Schema restore(String path, Schema leaf) {
    Schema stored = byPath.getOrDefault(path, leaf);
    Schema.Type shown =
        stored.getType() == Schema.Type.ENUM ? Schema.Type.STRING : stored.getType();
    return leaf.getType() == shown ? stored : leaf;
  }
}
