package io.giveway.spark.internal.read;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A query's filter as a test of a file slice's bounds. It deliberately supports only a few
 * predicates: a bare column compared with a constant, {@code IN}, a prefix, {@code IS NULL}, and
 * {@code AND} and {@code OR} of those. Any other predicate skips no slice.
 */
@SuppressWarnings("rawtypes") // The values of one column have one class.
final class RangeFilter {
  /** Looks up the bounds of a slice's column. Returns empty if they are unknown. */
  interface Slice extends Function<AttributeReference, Optional<Bounds>> {}

  private final Set<String> indexed;
  private final Set<String> columns = new TreeSet<>();
  private final Predicate<Slice> test;

  RangeFilter(List<Expression> filters, Set<String> indexed) {
    this.indexed = indexed;
    this.test = filters.stream().map(this::translate).reduce(slice -> true, Predicate::and);
  }

  /** Returns the columns whose bounds the test needs. */
  Set<String> columns() {
    return columns;
  }

  boolean mayMatch(Slice slice) {
    return test.test(slice);
  }

  private Predicate<Slice> translate(Expression filter) {
    if (filter instanceof And and) {
      return translate(and.left()).and(translate(and.right()));
    } else if (filter instanceof Or or) {
      return translate(or.left()).or(translate(or.right()));
    } else if (filter instanceof IsNull isNull) {
      return on(isNull.child(), Bounds::hasNulls);
    } else if (filter instanceof In in) {
      List<Expression> list = ScalaCollections.list(in.list());
      return list.stream().allMatch(Literal.class::isInstance)
          ? anyOf(in.value(), list.stream().map(RangeFilter::value).toList(), Bounds::mayHave)
          : slice -> true;
    } else if (filter instanceof InSet in) {
      return anyOf(in.child(), ScalaCollections.list(in.hset().toList()), Bounds::mayHave);
    } else if (filter instanceof StartsWith starts) {
      return compare(
          starts.left(), starts.right(), (bounds, text) -> bounds.mayHavePrefix((UTF8String) text));
    }
    return filter instanceof BinaryComparison comparison ? comparison(comparison) : slice -> true;
  }

  private Predicate<Slice> comparison(BinaryComparison filter) {
    boolean mirrored = filter.left() instanceof Literal;
    Expression column = mirrored ? filter.right() : filter.left();
    Expression constant = mirrored ? filter.left() : filter.right();
    if (filter instanceof EqualTo || filter instanceof EqualNullSafe) {
      return compare(column, constant, Bounds::mayHave);
    }
    boolean less = filter instanceof LessThan || filter instanceof LessThanOrEqual;
    boolean orEqual = filter instanceof LessThanOrEqual || filter instanceof GreaterThanOrEqual;
    return less != mirrored
        ? compare(column, constant, (bounds, value) -> bounds.mayHaveBelow(value, orEqual))
        : compare(column, constant, (bounds, value) -> bounds.mayHaveAbove(value, orEqual));
  }

  private Predicate<Slice> compare(
      Expression column, Expression constant, BiPredicate<Bounds, Comparable> holds) {
    return constant instanceof Literal
        ? anyOf(column, Collections.singletonList(value(constant)), holds)
        : slice -> true;
  }

  private Predicate<Slice> anyOf(
      Expression column, List<Object> constants, BiPredicate<Bounds, Comparable> holds) {
    List<Comparable> values =
        constants.stream()
            .filter(Objects::nonNull)
            .flatMap(constant -> Bounds.constant(constant, column.dataType()).stream())
            .toList();
    return values.size() < constants.size()
        ? slice -> true
        : on(column, bounds -> values.stream().anyMatch(value -> holds.test(bounds, value)));
  }

  private Predicate<Slice> on(Expression operand, Predicate<Bounds> holds) {
    if (!(operand instanceof AttributeReference column && indexed.contains(column.name()))) {
      return slice -> true;
    }
    columns.add(column.name());
    return slice -> slice.apply(column).map(holds::test).orElse(true);
  }

  private static Object value(Expression literal) {
    return ((Literal) literal).value();
  }
}
