package io.giveway.table.internal.util;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.avro.Schema;

/** Finds the leaf fields of an Avro schema, each by its path of names, such as {@code .a.b}. */
public final class AvroLeaves {
  private AvroLeaves() {}

  /** Returns the type of each leaf by its path, without the null branch of a union. */
  public static Map<String, Schema> of(Schema schema) {
    Map<String, Schema> leaves = new LinkedHashMap<>();
    mapLeaves(
        schema,
        (path, leaf) -> {
          leaves.put(path, leaf);
          return leaf;
        });
    return leaves;
  }

  /** Returns a copy of the schema in which {@code change} has replaced each leaf. */
  public static Schema mapLeaves(Schema schema, BiFunction<String, Schema, Schema> change) {
    return map(schema, "", change);
  }

  private static Schema map(Schema schema, String path, BiFunction<String, Schema, Schema> change) {
    return switch (schema.getType()) {
      case RECORD ->
          Schema.createRecord(
              schema.getName(),
              schema.getDoc(),
              schema.getNamespace(),
              false,
              schema.getFields().stream()
                  .map(
                      field ->
                          new Schema.Field(
                              field, map(field.schema(), path + "." + field.name(), change)))
                  .toList());
      case UNION ->
          Schema.createUnion(
              schema.getTypes().stream().map(branch -> map(branch, path, change)).toList());
      case ARRAY -> Schema.createArray(map(schema.getElementType(), path, change));
      case MAP -> Schema.createMap(map(schema.getValueType(), path, change));
      case NULL -> schema;
      default -> change.apply(path, schema);
    };
  }
}
