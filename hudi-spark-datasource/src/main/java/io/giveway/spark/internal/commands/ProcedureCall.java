package io.giveway.spark.internal.commands;

import io.giveway.spark.internal.commands.CommandTarget.Effect;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.procedures.BaseProcedure;

/** A {@code CALL} of one of Hudi's procedures. */
record ProcedureCall(CallProcedureHoodieCommand command) {
  /** Returns an argument or its default, whether it was passed by name or by position. */
  Optional<String> argument(String name) {
    BaseProcedure procedure = (BaseProcedure) command.procedure();
    return Arrays.stream(procedure.parameters())
        .filter(parameter -> parameter.name().equals(name))
        .findFirst()
        .flatMap(
            parameter ->
                ScalaCollections.optional(
                    procedure.getArgValueOrDefault(command.args(), parameter)))
        .map(Object::toString);
  }

  Map<String, String> options() {
    return argument("options")
        .map(list -> ScalaCollections.map(HoodieCLIUtils.extractOptions(list)))
        .orElse(Map.of());
  }

  /** Returns what the call does to its table; empty if it changes no existing table, or several. */
  Optional<Effect> effect() {
    return switch (command.procedure().getClass().getSimpleName()) {
      case "RollbackToInstantTimeProcedure", "RollbackToSavepointProcedure" ->
          Optional.of(Effect.UNDOES);
      case "CreateSavepointProcedure",
          "DeleteSavepointProcedure",
          "DropPartitionProcedure",
          "PartitionBucketIndexManager",
          "RunCleanProcedure",
          "RunClusteringProcedure",
          "RunCompactionProcedure",
          "RunRollbackInflightTableServiceProcedure",
          "RunTTLProcedure" ->
          Optional.of(Effect.MAINTAINS);
      case "ArchiveCommitsProcedure",
          "CreateMetadataTableProcedure",
          "InitMetadataTableProcedure",
          "RepairAddpartitionmetaProcedure",
          "RepairCorruptedCleanFilesProcedure",
          "RepairMigratePartitionMetaProcedure",
          "RepairOverwriteHoodiePropsProcedure" ->
          Optional.of(Effect.IGNORES_LOCK);
      case "DeleteMetadataTableProcedure" ->
          argument("table").filter(names -> !names.contains(",")).map(name -> Effect.IGNORES_LOCK);
      case "UpgradeOrDowngradeProcedure" -> Optional.of(Effect.INVALIDATES_PLANS);
      case "RepairDeduplicateProcedure" ->
          argument("dry_run").filter("false"::equals).map(unused -> Effect.INVALIDATES_PLANS);
      case "TruncateTableProcedure" ->
          Optional.of(
              argument("partitions").orElse("").isEmpty() ? Effect.WIPES : Effect.MAINTAINS);
      default -> Optional.empty();
    };
  }
}
