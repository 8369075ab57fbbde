package io.giveway.spark.internal.commands;

import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.CallCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Parses calls of Giveway's own procedures, since Hudi has no API to register a procedure. */
public record AdminParser(ParserInterface next) implements ParserInterface {
  private static final Pattern CALL =
      Pattern.compile(
          "(?is)(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+call\\s+(giveway_(?:status|plans|enable|disable))\\b");

  public static void install(SparkSessionExtensions extensions) {
    extensions.injectParser((spark, next) -> new AdminParser(next));
  }

  @Override
  public LogicalPlan parsePlan(String sql) throws ParseException {
    Matcher matcher = CALL.matcher(sql);
    // Hudi parses arguments only for a procedure that it knows, so substitute the name "help".
    return matcher.lookingAt()
            && next.parsePlan("CALL help" + sql.substring(matcher.end()))
                instanceof CallCommand call
        ? new AdminCall(matcher.group(1), ScalaCollections.list(call.args()))
        : next.parsePlan(sql);
  }

  @Override
  public LogicalPlan parseQuery(String sql) throws ParseException {
    return next.parseQuery(sql);
  }

  @Override
  public Expression parseExpression(String sql) throws ParseException {
    return next.parseExpression(sql);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String sql) throws ParseException {
    return next.parseTableIdentifier(sql);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String sql) throws ParseException {
    return next.parseFunctionIdentifier(sql);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String sql) throws ParseException {
    return next.parseMultipartIdentifier(sql).toList();
  }

  @Override
  public StructType parseTableSchema(String sql) throws ParseException {
    return next.parseTableSchema(sql);
  }

  @SuppressWarnings("MissingOverride") // Only Spark 4 has it.
  public StructType parseRoutineParam(String sql) throws ParseException {
    return SparkLine.parseRoutineParam(next, sql);
  }

  @Override
  public DataType parseDataType(String sql) throws ParseException {
    return next.parseDataType(sql);
  }
}
