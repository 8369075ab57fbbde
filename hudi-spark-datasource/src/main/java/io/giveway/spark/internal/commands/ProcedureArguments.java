package io.giveway.spark.internal.commands;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.procedures.BaseProcedure;

/** The arguments of a {@code CALL}, by name, however they were passed. */
record ProcedureArguments(CallProcedureHoodieCommand call) {
  Optional<String> text(String name) {
    BaseProcedure procedure = (BaseProcedure) call.procedure();
    return Arrays.stream(procedure.parameters())
        .filter(parameter -> parameter.name().equals(name))
        .findFirst()
        .flatMap(
            parameter ->
                ScalaCollections.optional(procedure.getArgValueOrDefault(call.args(), parameter)))
        .map(Object::toString);
  }

  /** Hudi's options in the argument {@code options}. */
  Map<String, String> options() {
    return text("options")
        .map(list -> ScalaCollections.map(HoodieCLIUtils.extractOptions(list)))
        .orElse(Map.of());
  }
}
