package io.giveway.parquet.internal.columns;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A seeded Parquet schema, and rows for it. Its first column is a number called {@code id}. */
final class RandomRows {
  private static final List<String> LEAVES =
      List.of(
          "boolean %s",
          "int32 %s",
          "int64 %s",
          "float %s",
          "double %s",
          "binary %s (STRING)",
          "binary %s",
          "int32 %s (DATE)",
          "int64 %s (DECIMAL(18,2))",
          "fixed_len_byte_array(9) %s (DECIMAL(21,3))");
  private static final double[] ODD = {Double.NaN, 0.0, -0.0, Double.NEGATIVE_INFINITY};

  final MessageType schema;
  private final Random random;

  /** By field name: the number of distinct values, and the percentage of nulls. */
  private final Map<String, int[]> distributions = new HashMap<>();

  RandomRows(Random random, int fields) {
    this.random = random;
    schema =
        MessageTypeParser.parseMessageType(
            "message row { required int64 id; " + fields(fields, 0) + "}");
  }

  Group row(long id) {
    return changed(null, id);
  }

  /** A row that shares about half of its fields with another, if one is given. */
  Group changed(@Nullable Group old, long id) {
    Group row = new SimpleGroup(schema).append("id", id);
    for (int field = 1; field < schema.getFieldCount(); field++) {
      if (old == null || field % 2 == 0) {
        fill(row, field);
      } else {
        copy(old, row, field);
      }
    }
    return row;
  }

  private String fields(int count, int depth) {
    return IntStream.range(0, count)
        .mapToObj(i -> field(name(), depth))
        .collect(Collectors.joining(" "));
  }

  private String name() {
    String name = "f" + distributions.size();
    distributions.put(
        name,
        new int[] {
          new int[] {1, 3, 40, 1 << 30}[random.nextInt(4)],
          new int[] {0, 20, 95, 100}[random.nextInt(4)]
        });
    return name;
  }

  private String field(String name, int depth) {
    String repetition = random.nextInt(3) == 0 ? "required" : "optional";
    return switch (depth < 2 ? random.nextInt(9) : -1) {
      case 0 -> "%s group %s { %s }".formatted(repetition, name, fields(2, depth + 1));
      case 1 ->
          "%s group %s (LIST) { repeated group list { %s } }"
              .formatted(repetition, name, field("element", depth + 1));
      default -> repetition + " " + LEAVES.get(random.nextInt(LEAVES.size())).formatted(name) + ";";
    };
  }

  private void fill(Group group, int field) {
    Type type = group.getType().getType(field);
    int[] distribution = distributions.getOrDefault(type.getName(), new int[] {500, 20});
    int count =
        switch (type.getRepetition()) {
          case REQUIRED -> 1;
          case OPTIONAL -> random.nextInt(100) < distribution[1] ? 0 : 1;
          case REPEATED -> random.nextInt(4);
        };
    for (int i = 0; i < count; i++) {
      if (type.isPrimitive()) {
        add(group, field, random.nextInt(distribution[0]) - distribution[0] / 2);
      } else {
        Group inner = group.addGroup(field);
        IntStream.range(0, inner.getType().getFieldCount()).forEach(next -> fill(inner, next));
      }
    }
  }

  private static void add(Group group, int field, int value) {
    double real = value % 11 == 1 ? ODD[Math.floorMod(value, ODD.length)] : value / 8.0;
    switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, value % 2 == 0);
      case INT32 -> group.add(field, value % 100_000);
      case INT64 -> group.add(field, value * 1001L);
      case FLOAT -> group.add(field, (float) real);
      case DOUBLE -> group.add(field, real);
      case BINARY -> group.add(field, ("é" + value).repeat(Math.floorMod(value, 13)));
      default ->
          group.add(
              field,
              Binary.fromConstantByteArray(
                  ByteBuffer.allocate(9).put((byte) (value >> 31)).putLong(value).array()));
    }
  }

  private static void copy(Group from, Group to, int field) {
    Type type = from.getType().getType(field);
    if (from.getFieldRepetitionCount(field) == 0) {
      return;
    }
    if (!type.isPrimitive()) {
      to.add(field, from.getGroup(field, 0));
      return;
    }
    switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> to.add(field, from.getBoolean(field, 0));
      case INT32 -> to.add(field, from.getInteger(field, 0));
      case INT64 -> to.add(field, from.getLong(field, 0));
      case FLOAT -> to.add(field, from.getFloat(field, 0));
      case DOUBLE -> to.add(field, from.getDouble(field, 0));
      default -> to.add(field, from.getBinary(field, 0));
    }
  }
}
