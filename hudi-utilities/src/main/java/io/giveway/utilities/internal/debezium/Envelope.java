package io.giveway.utilities.internal.debezium;

import java.util.List;

/**
 * The key or the value of a message, decoded.
 *
 * @param type the same object for all messages of one schema
 * @param payload a JSON object or an Avro record
 */
public record Envelope(ConnectType type, Object payload) {
  /** The fields of a key, as columns. */
  public List<String> columns() {
    return ConnectValues.names(payload);
  }
}
