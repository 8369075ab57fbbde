package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Reads a file under a schema that differs from its own only in allowing more nulls. */
public final class Widening {
  private Widening() {}

  /** Whether {@code wide} has the same fields, of which more may be optional. */
  public static boolean fits(GroupType narrow, GroupType wide) {
    return narrow.getFieldCount() == wide.getFieldCount()
        && IntStream.range(0, wide.getFieldCount())
            .allMatch(i -> fieldFits(narrow.getType(i), wide.getType(i)));
  }

  /** Adds all rows of a file's column to {@code target}, which is that column of {@code wide}. */
  public static void addTo(Column target, MessageType wide, ColumnFile file, int column)
      throws IOException {
    if (file.descriptor(column).getMaxDefinitionLevel()
        == target.descriptor.getMaxDefinitionLevel()) {
      file.addTo(target, column);
      return;
    }
    target.addAll(widen(file.read(column), file.schema(), wide, target.descriptor));
  }

  /** Converts rows to the definition levels of {@code target}. The result shares their values. */
  static Column widen(
      Column narrow, MessageType stored, MessageType wide, ColumnDescriptor target) {
    if (narrow.descriptor.getMaxDefinitionLevel() == target.getMaxDefinitionLevel()) {
      return narrow;
    }
    int[] levels = levels(stored, wide, narrow.descriptor);
    Column widened = new Column(target, narrow.values);
    widened.reserve(narrow.entries);
    for (int i = 0; i < narrow.entries; i++) {
      widened.addEntry(
          narrow.repeated ? narrow.repetitions[i] : 0,
          levels[narrow.optional ? narrow.definitions[i] : 0],
          narrow.refs[i]);
    }
    return widened;
  }

  /** Maps each definition level of the narrow schema to its equivalent in the wide schema. */
  private static int[] levels(MessageType narrow, MessageType wide, ColumnDescriptor column) {
    int[] levels = new int[column.getMaxDefinitionLevel() + 1];
    for (int depth = 1; depth <= column.getPath().length; depth++) {
      String[] path = Arrays.copyOf(column.getPath(), depth);
      levels[narrow.getMaxDefinitionLevel(path)] = wide.getMaxDefinitionLevel(path);
    }
    return levels;
  }

  private static boolean fieldFits(Type narrow, Type wide) {
    boolean alike =
        narrow.getName().equals(wide.getName())
            && narrow.isPrimitive() == wide.isPrimitive()
            && Objects.equals(narrow.getLogicalTypeAnnotation(), wide.getLogicalTypeAnnotation())
            && (narrow.isRepetition(wide.getRepetition())
                || (narrow.isRepetition(Type.Repetition.REQUIRED)
                    && wide.isRepetition(Type.Repetition.OPTIONAL)));
    if (!alike || !narrow.isPrimitive()) {
      return alike && fits(narrow.asGroupType(), wide.asGroupType());
    }
    PrimitiveType stored = narrow.asPrimitiveType();
    PrimitiveType wanted = wide.asPrimitiveType();
    return stored.getPrimitiveTypeName() == wanted.getPrimitiveTypeName()
        && (stored.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
            || stored.getTypeLength() == wanted.getTypeLength());
  }
}
