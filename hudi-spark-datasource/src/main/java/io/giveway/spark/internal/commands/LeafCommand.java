package io.giveway.spark.internal.commands;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import scala.Enumeration;
import scala.collection.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Implements what the Scala compiler would generate for a command without children. Methods that
 * take a sequence appear twice, because that type differs between Scala 2.12 and 2.13.
 */
@SuppressWarnings({"MissingOverride", "DoNotCallSuggester"})
abstract class LeafCommand extends LogicalPlan implements RunnableCommand {
  @Override
  public final Seq<LogicalPlan> children() {
    return ScalaCollections.seq(List.of());
  }

  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return this;
  }

  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return this;
  }

  @Override
  public final AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public final Statistics stats() {
    return Statistics.DUMMY();
  }

  @Override
  public final Seq<Enumeration.Value> nodePatterns() {
    return ScalaCollections.seq(List.of(TreePattern.COMMAND()));
  }

  @SuppressWarnings("checkstyle:MethodName")
  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.Seq<Enumeration.Value> patterns) {
    throw new UnsupportedOperationException("Only Scala's constructors call this");
  }

  @SuppressWarnings("checkstyle:MethodName")
  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {
    throw new UnsupportedOperationException("Only Scala's constructors call this");
  }

  @Override
  public final LogicalPlan clone() {
    return this;
  }

  @Override
  public final int productArity() {
    return 0;
  }

  @Override
  public final Object productElement(int index) {
    throw new IndexOutOfBoundsException(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return this == other;
  }
}
