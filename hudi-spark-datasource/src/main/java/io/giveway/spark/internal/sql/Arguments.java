package io.giveway.spark.internal.sql;

import io.giveway.clustering.internal.Scala;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.procedures.BaseProcedure;

/** The arguments of a {@code CALL}, by name, however they were passed. */
record Arguments(CallProcedureHoodieCommand call) {
  Optional<String> text(String name) {
    BaseProcedure procedure = (BaseProcedure) call.procedure();
    return Arrays.stream(procedure.parameters())
        .filter(parameter -> parameter.name().equals(name))
        .findFirst()
        .flatMap(
            parameter -> Scala.optional(procedure.getArgValueOrDefault(call.args(), parameter)))
        .map(Object::toString);
  }

  /** Hudi's options in the argument {@code options}. */
  Map<String, String> options() {
    return text("options")
        .map(list -> Scala.map(HoodieCLIUtils.extractOptions(list)))
        .orElse(Map.of());
  }
}
