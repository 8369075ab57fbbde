package io.giveway.utilities.internal.source.kafka;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors;
import com.google.protobuf.Message;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.shim.UserClasses;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Protobuf messages of a generated class, with the columns that Hudi's streamer gives them. */
record ProtoMessages(
    String className, boolean wrappersAsRecords, boolean timesAsRecords, int maxDepth)
    implements MessageFormat, MessageFormat.Decoders {
  private static final String TIMESTAMP = "google.protobuf.Timestamp";

  /** The type of a message that is nested in its own type beyond {@code maxDepth}. */
  private static final StructType OVERFLOW =
      StructType.fromDDL("descriptor_full_name STRING, proto_bytes BINARY");

  static ProtoMessages of(Settings settings) {
    ProtoMessages messages =
        new ProtoMessages(
            StreamerOptions.require(
                settings, KafkaSourceFactory.PROTO_CLASS.key(), "the messages' generated class"),
            settings.get(KafkaSourceFactory.PROTO_WRAPPERS),
            settings.get(KafkaSourceFactory.PROTO_TIMES),
            settings.get(KafkaSourceFactory.PROTO_DEPTH));
    messages.prototype();
    return messages;
  }

  @Override
  public Decoders prepare(Dataset<Row> messages) {
    return this;
  }

  @Override
  public Decoder get() {
    Message prototype = prototype();
    StructType type = struct(prototype.getDescriptorForType(), List.of());
    return (origin, value) -> {
      try {
        CodedInputStream in = CodedInputStream.newInstance(value);
        // No message begins with 0, so this is the registry's header: a schema id and a type path.
        if (value[0] == 0) {
          in.skipRawBytes(5);
          for (int steps = in.readSInt32(); steps > 0; steps--) {
            in.readSInt32();
          }
        }
        return SourceRecord.of(
            origin, "", fields(prototype.getParserForType().parseFrom(in), type), type);
      } catch (IOException | DateTimeException e) {
        return AvroMessages.unreadable(origin, value, "it is not valid Protobuf for " + className);
      }
    };
  }

  private Message prototype() {
    return UserClasses.call(
        KafkaSourceFactory.PROTO_CLASS.key(), className, "getDefaultInstance", Message.class);
  }

  /** {@code outer} are the message types that enclose this one. */
  private StructType struct(Descriptors.Descriptor message, List<Descriptors.Descriptor> outer) {
    if (Collections.frequency(outer, message) >= maxDepth) {
      return OVERFLOW;
    }
    List<Descriptors.Descriptor> within =
        Stream.concat(outer.stream(), Stream.of(message)).toList();
    StructType struct = new StructType();
    for (Descriptors.FieldDescriptor field : message.getFields()) {
      DataType one = type(field, within);
      struct =
          struct.add(field.getName(), field.isRepeated() ? DataTypes.createArrayType(one) : one);
    }
    return struct;
  }

  private DataType type(Descriptors.FieldDescriptor field, List<Descriptors.Descriptor> within) {
    return switch (field.getType()) {
      case DOUBLE -> DataTypes.DoubleType;
      case FLOAT -> DataTypes.FloatType;
      case BOOL -> DataTypes.BooleanType;
      case BYTES -> DataTypes.BinaryType;
      case STRING, ENUM -> DataTypes.StringType;
      case INT32, SINT32, FIXED32, SFIXED32 -> DataTypes.IntegerType;
      case UINT32, INT64, SINT64, FIXED64, SFIXED64 -> DataTypes.LongType;
      case UINT64 -> DataTypes.createDecimalType(20, 0);
      case MESSAGE, GROUP -> {
        Descriptors.Descriptor message = field.getMessageType();
        if (!timesAsRecords && message.getFullName().equals(TIMESTAMP)) {
          yield DataTypes.TimestampType;
        }
        yield !wrappersAsRecords
                && message.getFile().getName().equals("google/protobuf/wrappers.proto")
            ? type(message.getFields().get(0), within)
            : struct(message, within);
      }
    };
  }

  private static Map<String, @Nullable Object> fields(Message message, StructType type) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (Descriptors.FieldDescriptor field : message.getDescriptorForType().getFields()) {
      DataType column = type.apply(field.getName()).dataType();
      Object value = message.getField(field);
      boolean optional = field.getContainingOneof() != null || value instanceof Message;
      values.put(
          field.getName(),
          column instanceof ArrayType array
              ? ((List<?>) value)
                  .stream().map(one -> plain(one, field, array.elementType())).toList()
              : optional && !message.hasField(field) ? null : plain(value, field, column));
    }
    return values;
  }

  private static Object plain(Object value, Descriptors.FieldDescriptor field, DataType type) {
    if (value instanceof Message message) {
      List<Descriptors.FieldDescriptor> inner = message.getDescriptorForType().getFields();
      if (type.equals(OVERFLOW)) {
        return Map.of(
            "descriptor_full_name",
            message.getDescriptorForType().getFullName(),
            "proto_bytes",
            message.toByteArray());
      } else if (type instanceof TimestampType) {
        return Instant.ofEpochSecond(
            (Long) message.getField(inner.get(0)), (Integer) message.getField(inner.get(1)));
      }
      return type instanceof StructType struct
          ? fields(message, struct)
          : plain(message.getField(inner.get(0)), inner.get(0), type);
    }
    return switch (field.getType()) {
      case BYTES -> ((ByteString) value).toByteArray();
      case ENUM -> ((Descriptors.EnumValueDescriptor) value).getName();
      case UINT32 -> Integer.toUnsignedLong((Integer) value);
      case UINT64 -> new BigDecimal(Long.toUnsignedString((Long) value));
      default -> value;
    };
  }
}
