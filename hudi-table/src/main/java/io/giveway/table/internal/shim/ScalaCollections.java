package io.giveway.table.internal.shim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/** Converts between Java's collections and Scala's. */
public final class ScalaCollections {
  private ScalaCollections() {}

  public static <T> scala.collection.immutable.Seq<T> seq(List<T> list) {
    return JavaConverters.asScalaBuffer(list).toList();
  }

  public static <T> List<T> list(Seq<T> seq) {
    return new ArrayList<>(JavaConverters.seqAsJavaList(seq));
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> map) {
    return new HashMap<>(JavaConverters.mapAsJavaMap(map));
  }

  public static <K, V> scala.collection.immutable.Map<K, V> immutable(Map<K, V> map) {
    return plus(scala.collection.immutable.Map$.MODULE$.empty(), map);
  }

  /** Adds entries, and keeps the map's kind: Spark's options ignore the case of their keys. */
  @SuppressWarnings("unchecked") // Scala 2.13's signature reaches Java without its bounds.
  public static <K, V> scala.collection.immutable.Map<K, V> plus(
      scala.collection.immutable.Map<K, V> map, Map<K, V> more) {
    scala.collection.immutable.Map<K, V> result = map;
    for (Map.Entry<K, V> entry : more.entrySet()) {
      result = result.updated(entry.getKey(), entry.getValue());
    }
    return result;
  }

  public static <T> Optional<T> optional(scala.Option<T> option) {
    return option.isDefined() ? Optional.ofNullable(option.get()) : Optional.empty();
  }
}
