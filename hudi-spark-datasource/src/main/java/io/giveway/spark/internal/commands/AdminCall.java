package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.admin.Disabling;
import io.giveway.spark.internal.admin.Enabling;
import io.giveway.spark.internal.admin.Status;
import io.giveway.spark.internal.admin.StatusText;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.CallArgument;
import org.apache.spark.sql.catalyst.plans.logical.NamedArgument;
import org.apache.spark.sql.catalyst.plans.logical.PositionalArgument;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Runs a {@code CALL} of one of Giveway's own procedures. */
final class AdminCall extends LeafCommand {
  private enum Procedure {
    GIVEWAY_STATUS("line STRING"),
    GIVEWAY_PLANS("plan STRING, state STRING, write STRING, detail STRING"),
    GIVEWAY_ENABLE("line STRING"),
    GIVEWAY_DISABLE("line STRING");

    private final String columns;

    Procedure(String columns) {
      this.columns = columns;
    }

    List<String> parameters() {
      return this == GIVEWAY_STATUS
          ? List.of("table", "path", "options", "json")
          : List.of("table", "path", "options");
    }
  }

  private final Procedure procedure;
  private final Map<String, String> arguments = new HashMap<>();
  private final Seq<Attribute> output;

  AdminCall(String name, List<CallArgument> given) {
    this.procedure = Procedure.valueOf(name.toUpperCase(Locale.ROOT));
    this.output =
        ScalaCollections.seq(
            List.<Attribute>copyOf(
                ScalaCollections.list(
                    DataTypeUtils.toAttributes(StructType.fromDDL(procedure.columns)))));
    String sqlName = name.toLowerCase(Locale.ROOT);
    List<String> parameters = procedure.parameters();
    for (int i = 0; i < given.size(); i++) {
      if (given.get(i) instanceof NamedArgument named && parameters.contains(named.name())) {
        put(named.name(), named.expr());
      } else if (given.get(i) instanceof PositionalArgument positional && i < parameters.size()) {
        put(parameters.get(i), positional.expr());
      } else {
        throw new GivewayException(
            "Argument %d of %s is not one of: %s."
                .formatted(i + 1, sqlName, String.join(", ", parameters)));
      }
    }
    if (arguments.containsKey("table") == arguments.containsKey("path")) {
      throw new GivewayException(
          "Give %s either table => 'name' or path => 'folder'.".formatted(sqlName));
    }
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public Seq<Row> run(SparkSession spark) {
    Configuration hadoop = Sessions.hadoop(spark);
    String path =
        Objects.requireNonNullElseGet(
            arguments.get("path"),
            () ->
                HoodieCLIUtils.getHoodieCatalogTable(spark, arguments.get("table"))
                    .tableLocation());
    HoodieEngineContext context = Sessions.context(spark, path);
    Map<String, String> options =
        arguments.containsKey("options")
            ? ScalaCollections.map(HoodieCLIUtils.extractOptions(arguments.get("options")))
            : Map.of();
    Supplier<Status> status = () -> Status.of(context, TableSetup.ofReader(path, hadoop, options));
    return ScalaCollections.seq(
        switch (procedure) {
          case GIVEWAY_STATUS ->
              rows(
                  Boolean.parseBoolean(arguments.get("json"))
                      ? List.of(status.get().json())
                      : StatusText.of(status.get()));
          case GIVEWAY_PLANS -> plans(status.get());
          case GIVEWAY_ENABLE -> rows(Enabling.run(context, path, options));
          case GIVEWAY_DISABLE -> rows(disable(context, TableSetup.ofAdmin(path, hadoop, options)));
        });
  }

  private void put(String name, Expression value) {
    Optional.ofNullable(value.eval(null))
        .ifPresent(literal -> arguments.put(name, literal.toString()));
  }

  private static List<String> disable(HoodieEngineContext context, TableSetup setup) {
    List<String> lines = new ArrayList<>();
    if (!Disabling.run(context, () -> context, setup, lines::add)) {
      throw new GivewayException(String.join("; ", lines));
    }
    return lines;
  }

  private static List<Row> plans(Status status) {
    List<Row> rows = new ArrayList<>();
    for (Status.Pending plan : status.pending()) {
      Optional<String> write =
          plan.markers().stream().flatMap(marker -> Stream.ofNullable(marker.write())).findFirst();
      rows.add(
          RowFactory.create(
              plan.plan(), plan.state(), write.orElse(null), plan.files() + " files"));
    }
    for (Status.Recent plan : status.recent()) {
      rows.add(RowFactory.create(plan.plan(), plan.outcome(), plan.write(), plan.detail()));
    }
    return rows;
  }

  private static List<Row> rows(List<String> lines) {
    return lines.stream().map(line -> RowFactory.create(line)).toList();
  }
}
