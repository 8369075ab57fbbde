package io.giveway.utilities.internal.source;

import io.giveway.utilities.internal.rows.Columns;
import io.giveway.utilities.internal.rows.Item;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;

/**
 * One round's share of the input.
 *
 * @param items the same each time; they are read as often as needed, and never all held at once
 * @param lag how much input is left after it, in files or messages
 * @param sources the Kafka partitions that it reads
 * @param waiting those of them that have more
 */
public record Fetch(
    Function<Columns, JavaRDD<Item>> items,
    Position next,
    long lag,
    Set<String> sources,
    Set<String> waiting) {}
