package io.giveway.utilities.internal.debezium;

import java.util.List;

/**
 * The key or the value of a message, decoded.
 *
 * @param type one instance for all messages of a schema, so that it can be cached by identity
 * @param payload a JSON object or an Avro record
 */
public record Envelope(ConnectType type, Object payload) {
  public List<String> columns() {
    return ConnectValues.names(payload);
  }
}
