package io.giveway.table.internal.shim;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;

/** Sends values to and from tasks as bytes, since Kryo cannot serialize Java records in an RDD. */
public final class TaskValues {
  private TaskValues() {}

  public static byte[] pack(Serializable value) {
    return SerializationUtils.serialize(value);
  }

  /** Uses Giveway's class loader, since Spark's libraries cannot see into {@code --jars}. */
  public static <T> T unpack(byte[] packed, Class<T> type) {
    try (ObjectInputStream in =
        new ClassLoaderObjectInputStream(
            TaskValues.class.getClassLoader(), new ByteArrayInputStream(packed))) {
      return type.cast(in.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "Cannot read a %s from another process. The driver and the executors need the same jars."
              .formatted(type.getName()),
          e);
    }
  }
}
